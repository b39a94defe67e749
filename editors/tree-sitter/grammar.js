// Follows grammar/src/grammar.lalrpop, which is the grammar of record. It accepts every valid script, and some others.
/* global grammar, alias, choice, field, optional, prec, repeat, seq, token */
/// <reference types="tree-sitter-cli/dsl" />

/** From the loosest to the tightest. */
const OPERATORS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">=", "in"], ["??"], ["+", "-"], ["*", "/", "%"]];
const SUM = OPERATORS.findIndex((level) => level.includes("+"));
const UNARY = OPERATORS.length;

const separator = optional(choice(";", ","));

/** @param {RuleOrLiteral} item */
const list = (item) => seq(repeat(seq(item, ",")), optional(item));

/** @param {RuleOrLiteral[]} items */
const many = (...items) => repeat(seq(choice(...items), separator));

/** @param {RuleOrLiteral[]} items */
const braced = (...items) => seq("{", many(...items), "}");

/** @param {GrammarSymbols<string>} $ */
const name = ($) => field("name", $.identifier);

/** @param {GrammarSymbols<string>} $ @param {string} keyword */
const binding = ($, keyword) =>
  seq(keyword, name($), optional(seq(":", field("type", $.type))), "=", field("value", $._expression));

/** @param {GrammarSymbols<string>} $ @param {RuleOrLiteral} body */
const arm = ($, body) => seq(choice("else", seq($._case, repeat(seq("|", $._case)))), "=>", field("body", body));

/** @param {GrammarSymbols<string>} $ @param {string} keyword @param {RuleOrLiteral} body */
const trial = ($, keyword, body) =>
  seq(keyword, field("title", $.string), "for", field("tree", $.identifier), optional($.arguments), body);

/** @param {RuleOrLiteral} operand @param {number} loosest */
const binary = (operand, loosest) =>
  choice(
    ...OPERATORS.flatMap((level, rank) =>
      (rank < loosest ? [] : level).map((operator) =>
        prec.left(rank, seq(field("left", operand), field("operator", operator), field("right", operand))),
      ),
    ),
  );

/** A word that is a keyword here only if the right token follows it.
 * @param {GrammarSymbols<string>} $ @param {string[]} words */
const nameOr = ($, ...words) => choice($.identifier, ...words.map((word) => alias(word, $.identifier)));

export default grammar({
  name: "ramus",
  word: ($) => $.identifier,
  extras: ($) => [/[\p{White_Space}\uFEFF]/u, $.comment],

  rules: {
    source_file: ($) =>
      many($.import, $.const, $.enum, $.struct, $.message, $.blackboard, $.extern, $.task, $.service, $.function,
        $.setup, $.mock, $.tree, $.test, $.verify),

    // Declarations

    import: ($) => seq("import", field("path", $.string)),
    const: ($) => binding($, "const"),
    var: ($) => binding($, "var"),
    let: ($) => binding($, "let"),
    enum: ($) => seq("enum", name($), "{", list(alias($.identifier, $.variant)), "}"),
    struct: ($) => seq("struct", name($), braced($.field)),
    message: ($) => seq("message", name($), optional($.parameters)),
    field: ($) => seq(name($), $._typed),
    _typed: ($) => seq(":", field("type", $.type), optional(seq("=", field("default", $._expression)))),

    blackboard: ($) =>
      seq("blackboard", name($), optional(seq(":", field("parent", $.identifier))), braced($.key, $.let, $.new_default)),
    key: ($) => seq(optional("shared"), optional("extern"), field("name", nameOr($, "shared")), $._typed),
    new_default: ($) => seq(field("name", nameOr($, "shared")), "=", field("value", $._expression)),

    type: ($) => seq(name($), optional($.type_arguments), optional("?")),
    type_arguments: ($) => seq("<", $.type, ",", $._capacity, ">"),
    _capacity: ($) => choice($._atom, $.unary_expression, alias($._sum, $.binary_expression)),
    _sum: ($) => binary($._capacity, SUM),

    parameters: ($) => seq("(", list($.parameter), ")"),
    parameter: ($) => seq(optional("out"), name($), $._typed),
    _signature: ($) => seq(name($), $.parameters, optional(seq("->", field("result", $.type)))),
    extern: ($) => seq("extern", choice("task", "service", "fn"), $._signature),
    task: ($) => seq("task", name($), $.parameters, $.hooks),
    service: ($) => seq("service", name($), $.parameters, $.hooks),
    function: ($) => seq("fn", $._signature, $.block),
    setup: ($) => seq("setup", name($), $.parameters, "for", field("tree", $.identifier), $.block),
    hooks: ($) => braced($.var, $.hook),
    hook: ($) => seq("on", name($), optional(field("message", $.identifier)), $.block),
    mock: ($) => seq("mock", choice(seq(choice("task", "service"), name($), $.hooks), seq("fn", name($), $.block))),

    test: ($) => trial($, "test", braced($.var, $.mock, $.agent, $._statement)),
    agent: ($) => seq("agent", name($), "=", field("tree", $.identifier), optional($.arguments)),
    verify: ($) => trial($, "verify", braced($.var, $.mock, $.vary, $.always, $.whenever)),
    vary: ($) => seq("vary", name($), optional(seq(".", field("parameter", $.identifier))), optional(seq("in", $.list))),
    always: ($) => seq("always", $._expression),
    whenever: ($) => seq("whenever", $._expression, "expect", $._expression, "within", $._expression),

    // Trees

    tree: ($) =>
      seq(repeat($.attachment), "tree", name($), optional($.parameters),
        optional(seq("uses", field("blackboard", $.identifier))), $.children),
    // A node of its own, as attachments come before the line that an editor indents from.
    children: ($) => braced($.var, $._node),
    _node: ($) => choice($.composite, $.leaf, $.do, $.match_node),
    _label: ($) => field("label", $.string),
    composite: ($) => seq(repeat($.attachment), name($), optional($.arguments), optional($._label), $.children),
    leaf: ($) => seq(repeat($.attachment), name($), $.arguments, optional($._label)),
    do: ($) => seq(repeat($.attachment), "do", optional($._label), $.block),
    match_node: ($) =>
      seq(repeat($.attachment), "match", field("subject", $._expression), optional($._label), $.arms),
    arms: ($) => braced(alias($._node_arm, $.arm)),
    _node_arm: ($) => arm($, $._node),
    _case: ($) => choice($.none, alias($.identifier, $.variant), $.qualified_variant),
    qualified_variant: ($) => seq(field("enum", $.identifier), ".", alias($.identifier, $.variant)),

    attachment: ($) => seq("@", name($), optional($.arguments)),
    arguments: ($) => seq("(", list($.argument), ")"),
    argument: ($) => seq(optional(seq(field("name", nameOr($, "if")), ":")), optional("out"), field("value", $._expression)),

    // Statements

    block: ($) => seq("{", many($._statement), optional(seq($.return, separator)), "}"),
    return: ($) => seq("return", optional($._expression)),
    _statement: ($) =>
      choice($.let, $.assignment, $.if_statement, $.for, $.match_statement, alias($._place_call, $.call), $.expect),
    assignment: ($) => seq(field("target", $._place), choice("=", "+=", "-=", "*=", "/="), field("value", $._expression)),
    if_statement: ($) =>
      seq("if", field("condition", $._expression), $.block, optional(seq("else", choice($.block, $.if_statement)))),
    for: ($) => seq("for", optional(seq($.identifier, ",")), $.identifier, "in", field("list", $._expression), $.block),
    match_statement: ($) => seq("match", field("subject", $._expression), braced(alias($._block_arm, $.arm))),
    _block_arm: ($) => arm($, $.block),
    expect: ($) => seq("expect", $._expression),

    // A statement begins with a name, so that it needs no separator before it.
    _place: ($) => choice(nameOr($, "agent", "mock"), alias($._place_member, $.member), alias($._place_index, $.index)),
    _place_member: ($) => seq($._place, ".", name($)),
    _place_index: ($) => seq($._place, "[", $._expression, "]"),
    _place_call: ($) =>
      seq(field("callee", choice(nameOr($, "agent", "mock"), alias($._place_member, $.member))), $.arguments),

    // Expressions

    _expression: ($) => choice($._atom, $.unary_expression, $.binary_expression),
    binary_expression: ($) => binary($._expression, 0),
    unary_expression: ($) => prec(UNARY, seq(field("operator", choice("!", "-")), $._expression)),
    _atom: ($) =>
      choice($.identifier, $.number, $.string, $.boolean, $.none, $.result, $.self, $.member, $.index, $.call,
        $.parenthesized, $.list, $.if_expression, $.match_expression),
    member: ($) => seq($._atom, ".", name($)),
    index: ($) => seq($._atom, "[", $._expression, "]"),
    call: ($) => seq(field("callee", choice($.identifier, $.member)), $.arguments),
    parenthesized: ($) => seq("(", $._expression, ")"),
    list: ($) => seq("[", list($._expression), "]"),
    if_expression: ($) =>
      seq("if", field("condition", $._expression), $._value_block, "else", choice($._value_block, $.if_expression)),
    _value_block: ($) => seq("{", $._expression, "}"),
    match_expression: ($) => seq("match", field("subject", $._expression), braced(alias($._value_arm, $.arm))),
    _value_arm: ($) => arm($, $._expression),

    // Tokens

    boolean: () => choice("true", "false"),
    result: () => choice("success", "failure", "running"),
    none: () => "none",
    self: () => "self",
    identifier: () => /[\p{XID_Start}_]\p{XID_Continue}*/u,
    number: () => /[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-][0-9])?[0-9A-Za-z_]*/,
    string: ($) => seq('"', repeat(choice(token.immediate(prec(1, /[^"\\\r\n]+/)), $.escape)), token.immediate('"')),
    escape: () => token.immediate(/\\(u\{[0-9A-Fa-f]*\}|.)/),
    comment: () => token(choice(/\/\/[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
