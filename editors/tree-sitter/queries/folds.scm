; For Neovim.

[
  (enum) (struct) (blackboard) (hooks) (tree) (test) (verify) (composite) (match_node) (block) (match_statement)
  (match_expression)
] @fold
