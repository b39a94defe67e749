class_name Thief
extends Node2D
## Sneaks to the middle of the yard, and is freed when he has been hit enough.

const GOAL := Vector2(330, 190)

var health := 100:
	set(value):
		health = value
		queue_redraw()
		if health <= 0:
			queue_free()


func _init() -> void:
	add_to_group(&"thieves")


func _physics_process(delta: float) -> void:
	position = position.move_toward(GOAL, 30 * delta)


func _draw() -> void:
	draw_circle(Vector2.ZERO, 8, Color.GOLD, true, -1, true)
	draw_rect(Rect2(-12, -17, 0.24 * health, 3), Color.GOLD)
