class_name Guard
extends Node2D
## The body of a guard. Its child, a RamusAgent, runs guard.bt and calls the methods for its externs.

const SIGHT := 110.0
const REACH := 26.0
const SPEED := 70.0

var _blade := 0.0

@onready var agent: RamusAgent = $RamusAgent


func look(seen: RamusOut) -> void:
	seen.value = null
	for thief: Node2D in get_tree().get_nodes_in_group(&"thieves"):
		if position.distance_to(thief.position) < SIGHT:
			seen.value = {who = thief, at = thief.position}


func walk_to(task: RamusTask, goal: Vector2) -> bool:
	while position != goal:
		position = position.move_toward(goal, SPEED * await task.ticked)
	return true


func chase(task: RamusTask, who: Node2D) -> bool:
	while is_instance_valid(who):
		if position.distance_to(who.position) < REACH:
			return true
		position = position.move_toward(who.position, 2 * SPEED * get_physics_process_delta_time())
		await task.ticked
	return false


func swing(task: RamusTask) -> bool:
	var tween := create_tween()
	tween.tween_property(self, "_blade", TAU, 0.4).from(0.0)
	task.aborted.connect(tween.custom_step.bind(1.0))
	await task.until(tween.finished)
	return true


func _on_mail_sent(to: Node, message: StringName, args: Dictionary) -> void:
	if message == &"Hit":
		(to as Thief).health -= args.damage


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var color := Color.CORAL if agent.seen else Color.SKY_BLUE
	draw_circle(Vector2.ZERO, SIGHT, Color(color, 0.07), true, -1, true)
	draw_circle(Vector2.ZERO, 9, color, true, -1, true)
	draw_line(Vector2.ZERO, Vector2.UP.rotated(_blade) * 20, color, 2, true)
	var doing := "".join(agent.get_active_path().slice(-1))
	draw_string(ThemeDB.fallback_font, Vector2(-60, 26), doing, HORIZONTAL_ALIGNMENT_CENTER, 120, 13)
