; Of two patterns that fit, the later wins. The names are those that Helix and Neovim share, or fall back from.

(identifier) @variable
((identifier) @type (#match? @type "^[A-Z]"))
((identifier) @constant (#match? @constant "^[A-Z][A-Z0-9_]+$"))

(type name: (identifier) @type)
((type name: (identifier) @type.builtin)
  (#any-of? @type.builtin "bool" "int" "float" "duration" "vec3" "name" "entity" "node" "list"))
(variant) @constant
(const name: (identifier) @constant)

(parameter name: (identifier) @variable.parameter)
(argument name: (identifier) @variable.parameter)

(call callee: (identifier) @function)
(call callee: (member name: (identifier) @function.method))
(leaf name: (identifier) @function)
(composite name: (identifier) @function)
(extern name: (identifier) @function)
(task name: (identifier) @function)
(service name: (identifier) @function)
(function name: (identifier) @function)
(setup name: (identifier) @function)
(mock name: (identifier) @function)
(tree name: (identifier) @function)
(_ tree: (identifier) @function)
(hook name: (identifier) @function.builtin)

((composite name: (identifier) @keyword)
  (#any-of? @keyword
    "sequence" "selector" "parallel" "simple_parallel" "race" "random_selector" "random_sequence" "utility_selector"
    "uninterruptible"))

(attachment "@" @attribute name: (identifier) @attribute)

[
  "agent" "always" "blackboard" "const" "do" "else" "enum" "expect" "extern" "fn" "for" "if" "import" "in" "let"
  "match" "message" "mock" "on" "out" "return" "service" "setup" "shared" "struct" "task" "test" "tree" "uses" "var"
  "vary" "verify" "whenever" "within"
] @keyword

[
  "!" "&&" "||" "==" "!=" "<" "<=" ">" ">=" "??" "+" "-" "*" "/" "%" "=" "+=" "-=" "*=" "/=" "=>" "->" "|" "?"
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(type_arguments ["<" ">"] @punctuation.bracket)
["," ";" ":" "."] @punctuation.delimiter

[(boolean) (none) (result)] @constant.builtin
(self) @variable.builtin
(number) @constant.numeric
(string) @string
(escape) @string.escape
(comment) @comment
