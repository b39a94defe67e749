extends SceneTree
## Runs the methods of cases.gd that begin with `test_`, each in a scene of its own.


class Errors:
	extends Logger
	var all: Array[String] = []

	func _log_error(
		_function: String,
		file: String,
		line: int,
		code: String,
		rationale: String,
		_notify: bool,
		_type: int,
		_stacks: Array[ScriptBacktrace]
	) -> void:
		all.append("%s:%d: %s%s" % [file, line, code, rationale])


func _initialize() -> void:
	await process_frame
	var errors := Errors.new()
	OS.add_logger(errors)
	var cases: GDScript = load("res://tests/cases.gd")
	var failures := 0 if cases.can_instantiate() else 1
	for method: Dictionary in cases.get_script_method_list():
		if not method.name.begins_with("test_"):
			continue
		Ramus.set_auto_tick(false)
		var scene: Node = cases.new()
		scene.name = "Scene"
		scene.errors = errors.all
		root.add_child(scene)
		await scene.call(method.name)
		scene.free()
		print("ok      " if errors.all.is_empty() else "FAILED  ", method.name)
		failures += mini(1, errors.all.size())
		errors.all.clear()
	OS.remove_logger(errors)
	quit(failures)
