extends Node
## A test fails if it leaves an error that it has not claimed with `_expect_error`.

const Worker := preload("res://tests/worker.gd")
## It must never be rewritten, so `tree Main` must stay as it is too.
const SAVE := "res://tests/save-1.bin"

var errors: Array[String]


func test_a_task_awaits_its_ticks_and_a_function_gives_a_value() -> void:
	var agent := _spawn()
	agent.job = &"Work"
	_tick(2)
	_expect(_doing(agent), "work")
	_tick(3)
	_expect([_doing(agent), agent.count], ["done", 42])
	_expect(agent.get_parent().notes, ["work 0", "work 1", "work 2"])


func test_an_aborted_method_is_told_and_never_resumed() -> void:
	var agent := _spawn()
	agent.job = &"Work"
	_tick()
	agent.job = &"Rest"
	_tick(5)
	_expect(agent.get_parent().notes, ["work 0", "work 1", "aborted"])


func test_a_slow_abort_lasts_until_the_method_returns() -> void:
	var agent := _spawn()
	agent.job = &"Climb"
	_tick()
	agent.job = &"Rest"
	_tick()
	_expect(_doing(agent) == "rest", false)
	_tick(2)
	_expect([_doing(agent), agent.get_parent().notes], ["rest", ["down"]])


func test_tasks_and_services_write_out_parameters() -> void:
	var agent := _spawn()
	agent.job = &"Count"
	_tick(3)
	_expect(agent.count, 3)
	agent.job = &"Watch"
	_tick()
	agent.count = 100
	_tick(3)
	_expect(agent.count > 100, true)
	agent.job = &"Rest"
	_tick()
	_expect(agent.get_parent().notes, ["enter", "exit"])


func test_keys_of_every_type_are_properties() -> void:
	var agent := _spawn()
	agent.route = [Vector3.UP, Vector2(1, 2)]
	agent.set_key(&"name", "哨兵")
	_tick()
	agent.contacts = [{who = self}]
	agent.delay = 0.25
	_expect(agent.route, [Vector3.UP, Vector3(1, 2, 0)])
	_expect(agent.contacts, [{"who": self, "threat": 0.5}])
	_expect([agent.job, agent.delay, agent.get_key(&"name")], [&"Rest", 0.25, &"哨兵"])
	_expect(agent.name, &"Agent")


func test_a_wrong_value_is_refused() -> void:
	var agent := _spawn()
	_tick()
	agent.job = &"Dance"
	_expect_error('`job` is of type `Job` (Rest, Work, Count, Watch, Crash, Climb, Vanish, Attack), and got "Dance"')
	agent.contacts = [{threat = 1}]
	_expect_error("`contacts[0].who` is missing")
	agent.count = 1 << 40
	_expect_error("`count` has 32 bits")
	agent.send(&"Hello")
	_expect_error("there is no message `Hello`")
	_expect([agent.job, agent.contacts, agent.count], [&"Rest", [], 0])


func test_a_freed_node_reads_as_none() -> void:
	var agent := _spawn()
	var prey := Node.new()
	prey.name = "Prey"
	agent.target = prey
	agent.contacts = [{who = prey}, {who = self}]
	_tick()
	prey.free()
	_expect([agent.target, agent.contacts.size()], [null, 1])
	_tick()
	_expect([_doing(agent), agent.get_parent().notes], ["rest", ["follow Prey", "lost"]])


func test_an_error_in_gdscript_fails_that_task_alone() -> void:
	var agents := [_spawn(), _spawn(), _spawn()]
	agents[0].job = &"Crash"
	agents[1].job = &"Crash"
	agents[1].get_parent().set_meta(&"late", true)
	agents[2].job = &"Work"
	_tick(5)
	_expect_error("worker.gd")
	_expect_error("worker.gd")
	_expect(agents.map(_doing), ["recovered", "recovered", "done"])


func test_a_missing_method_and_a_wrong_type_are_reported_with_their_lines() -> void:
	var text := "extern task Fly()\nextern task Work(ticks: vec3)\n"
	text += "tree T { selector { Fly()  Work(vec3(0, 0, 0))  idle() } }"
	var agent := _spawn(_write("wrong.bt", text))
	_tick(3)
	_expect_error(
		"wrong.bt:1: `extern task Fly` has no method in res://tests/worker.gd. Write `func fly(task: RamusTask) -> bool`"
	)
	_expect_error("wrong.bt:2: `extern task Work` does not fit `work` in res://tests/worker.gd: `ticks: vec3` cannot")
	_expect(_doing(agent), "idle")


func test_advice_avoids_native_names_and_a_task_is_no_argument() -> void:
	var text := "extern task QueueFree()\nextern task Listen(to: int)\ntree T { sequence { QueueFree()  Listen(1) } }"
	_spawn(_write("native.bt", text))
	_tick()
	_expect_error("Write `func _queue_free(task: RamusTask) -> bool`")
	_expect_error("the script has 1 parameters, and the method 0")


func test_a_callback_of_the_engine_serves_no_extern() -> void:
	_spawn(_write("callback.bt", "extern task Ready()\ntree T { Ready() }"))
	_tick()
	_expect_error("`extern task Ready` has no method in res://tests/worker.gd. Write `func ready(")


func test_leaving_the_scene_aborts_even_from_a_hook() -> void:
	var agent := _spawn()
	var worker := agent.get_parent()
	agent.job = &"Vanish"
	_tick()
	_expect(worker.notes, ["gone"])
	agent.job = &"Work"
	add_child(worker)
	_tick()
	remove_child(worker)
	_expect(worker.notes, ["gone", "work 0", "work 1", "aborted"])
	worker.free()


func test_a_paused_node_stands_still() -> void:
	var agent := _spawn()
	agent.job = &"Count"
	_tick()
	agent.process_mode = Node.PROCESS_MODE_DISABLED
	_tick(5)
	_expect(agent.count, 1)


func test_a_squad_shares_tokens_and_messages() -> void:
	var agents := [_spawn(), _spawn(), _spawn()]
	agents[2].squad = "other"
	agents[0].job = &"Attack"
	_tick(2)
	_expect(agents.map(_doing), ["attack", "help", "rest"])
	_expect(agents.map(func(agent: RamusAgent) -> int: return agent.turns), [0, 0, 1])
	_expect(agents[1].called, Vector3(1, 2, 3))
	agents[0].get_parent().free()
	_expect(agents[1].turns, 1)


func test_messages_reach_agents_tasks_and_signals() -> void:
	var victim := _spawn()
	var heard := []
	for to: Node in [victim.get_parent(), self]:
		var agent := _spawn()
		agent.tree = "Errand"
		agent.to = to
		agent.mail_sent.connect(
			func(node: Node, message: StringName, args: Dictionary) -> void: heard.append([node, message, args.damage])
		)
		agent.finished.connect(heard.append)
		_tick(2)
		agent.send(&"Help", {at = Vector3.UP})
		_tick(2)
	_expect([_doing(victim), victim.damage], ["hurt", 5])
	_expect(heard, [true, [self, &"Hit", 5], true])


func test_a_reload_keeps_keys_and_an_error_keeps_the_old_script() -> void:
	var text := 'blackboard B { extern n: int }\ntree T uses B { idle() "%s" }'
	var agent := _spawn(_write("edited.bt", text % "old"))
	agent.n = 7
	_tick()
	_write("edited.bt", (text % "new").replace("idle", "idel"))
	_expect(Ramus.reload(), false)
	_expect_error("user://edited.bt:2:17")
	_tick()
	_expect(_doing(agent), "old")
	_write("edited.bt", text % "new")
	_expect(Ramus.reload(), true)
	_tick()
	_expect([_doing(agent), agent.n], ["new", 7])


func test_a_save_is_loaded_into_new_nodes() -> void:
	var agents := [_spawn(), _spawn()]
	agents[0].job = &"Attack"
	agents[1].squad = "other"
	agents[1].target = agents[0].get_parent()
	_tick(2)
	var saved := Ramus.save_state()
	for state: PackedByteArray in [saved, FileAccess.get_file_as_bytes(SAVE)]:
		get_children().map(func(child: Node) -> void: child.free())
		agents = [_spawn(), _spawn()]
		_expect(Ramus.load_state(state), true)
		_tick()
		_expect(agents.map(_doing), ["attack", "Follow"])
		_expect([agents[0].turns, agents[1].squad], [0, "other"])
		_expect(agents[1].get_parent().notes, ["follow Worker0"])
	agents[1].get_parent().free()
	_expect(Ramus.load_state(saved), true)
	_expect_error("the scene lacks 1 of the saved agents, such as /root/Scene/Worker1/Agent")
	_expect(Ramus.load_state(saved.slice(0, -1)), false)
	_expect_error("it is damaged")


func test_the_debugger_listens_on_loopback() -> void:
	var address := Ramus.listen()
	_expect(address.contains("127.0.0.1:"), true)
	var agent := _spawn()
	_tick()
	_expect([Ramus.is_paused(), _doing(agent)], [false, "rest"])


func test_the_guards_of_the_example_catch_the_thief() -> void:
	Ramus.set_auto_tick(true)
	var yard: Node = load("res://yard.tscn").instantiate()
	add_child(yard)
	var guards := yard.find_children("RamusAgent")
	var seen := {}
	for _frame: int in 1500:
		await get_tree().physics_frame
		var deeds := guards.map(_doing)
		_expect(deeds.count("chase") + deeds.count("swing") <= 1, true)
		for deed: String in deeds:
			seen[deed] = true
	_expect(seen.has_all(["patrol", "run to help", "chase", "swing", "wait for a turn"]), true)
	_expect([yard.has_node("Thief"), guards.map(_doing)], [false, ["patrol", "patrol", "patrol"]])


func _spawn(file: String = "res://tests/worker.bt") -> RamusAgent:
	var worker := Worker.new()
	var agent := RamusAgent.new()
	worker.name = "Worker%d" % get_child_count()
	agent.name = "Agent"
	agent.behavior = load(file)
	worker.add_child(agent)
	add_child(worker)
	return agent


func _write(file: String, text: String) -> String:
	FileAccess.open("user://" + file, FileAccess.WRITE).store_string(text)
	return "user://" + file


func _tick(times: int = 1) -> void:
	for _time: int in times:
		Ramus.tick(0.1)


func _doing(agent: RamusAgent) -> String:
	return "".join(agent.get_active_path().slice(-1))


func _expect(got: Variant, wanted: Variant) -> void:
	if got != wanted:
		push_error("got %s, and not %s" % [got, wanted])


func _expect_error(text: String) -> void:
	var found := errors.find_custom(func(error: String) -> bool: return error.contains(text))
	if found < 0:
		push_error("no error says: " + text)
	else:
		errors.remove_at(found)
