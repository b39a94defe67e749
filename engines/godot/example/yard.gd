extends Node2D
## A click lets in another thief.


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		var thief := Thief.new()
		thief.position = get_local_mouse_position()
		add_child(thief, true)
