; For Helix.

[
  (enum) (struct) (blackboard) (hooks) (children) (arms) (test) (verify) (block) (match_statement)
  (match_expression) (parameters) (arguments) (list)
] @indent

["}" ")" "]"] @outdent
