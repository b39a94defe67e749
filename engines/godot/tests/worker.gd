extends Node
## Serves worker.bt, and notes what happens.

var notes: Array[String] = []


func _ready() -> void:
	pass


func work(task: RamusTask, ticks: int) -> bool:
	task.aborted.connect(notes.append.bind("aborted"))
	for tick: int in ticks:
		notes.append("work %d" % tick)
		await task.ticked
	return true


func follow(task: RamusTask, who: Node) -> bool:
	notes.append("follow %s" % who.name)
	await task.aborted
	notes.append("lost")
	return false


func count(task: RamusTask, number: RamusOut) -> bool:
	while true:
		number.value += 1
		await task.ticked
	return true


func crash(task: RamusTask) -> bool:
	if has_meta(&"late"):
		await task.ticked
	var nothing: Node = null
	return nothing.is_inside_tree()


func climb(task: RamusTask) -> bool:
	task.slow_abort = true
	await task.aborted
	await task.ticked
	await task.ticked
	notes.append("down")
	return true


func listen(task: RamusTask) -> bool:
	var heard: Array = await task.message_received
	return heard[0] == &"Help" and heard[1].at == Vector3.UP


func vanish(task: RamusTask) -> bool:
	get_parent().remove_child(self)
	await task.aborted
	notes.append("gone")
	return true


func watch_enter(_number: RamusOut) -> void:
	notes.append("enter")


func watch(number: RamusOut) -> void:
	number.value += 1


func watch_exit(_number: RamusOut) -> void:
	notes.append("exit")


func double(of: int) -> int:
	return 2 * of
