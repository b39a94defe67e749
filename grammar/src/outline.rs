//! The things in a file that stand by themselves, as one flat list.

use crate::Span;
use crate::ast::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// A declaration, and whether it is set off by blank lines.
    Item {
        spaced: bool,
    },
    Key,
    /// A struct's field, or an arm of a `match` that gives a value. Several may share a line.
    Entry,
    /// A node with its attachments.
    Branch,
    /// An attachment, what follows the last of them, or an arm's node after a comment.
    Line,
    /// A hook, a variable, a mock or an agent in a test, a statement, or an arm of one.
    Member,
    /// An `always` or a `whenever`.
    Claim,
    /// Braces that may stand on one line: a struct's, or a block that holds one plain statement.
    ShortBlock,
    /// An `if` or a `match` that gives a value.
    Choice,
    /// The `<T, N>` of a type.
    TypeArguments,
}

impl File {
    /// Each element with its span. One that holds others comes before them.
    pub fn outline(&self) -> Vec<(Element, Span)> {
        let mut outline = Outline { file: self, found: Vec::new() };
        self.items.iter().for_each(|item| outline.item(item));
        outline.found
    }
}

struct Outline<'a> {
    file: &'a File,
    found: Vec<(Element, Span)>,
}

impl Outline<'_> {
    fn item(&mut self, item: &Item) {
        let spaced = match &item.kind {
            ItemKind::Callable(callable) => callable.body.is_some(),
            ItemKind::Mock(mock) => mock.kind != CallableKind::Function,
            kind => matches!(kind, ItemKind::Blackboard(_) | ItemKind::Tree(_) | ItemKind::Test(_)),
        };
        self.found.push((Element::Item { spaced }, item.span));
        match &item.kind {
            ItemKind::Import(_) | ItemKind::Enum(_) => {}
            ItemKind::Message(declared) => self.params(&declared.fields),
            ItemKind::Const(binding) => self.typed(&binding.ty, [&binding.value]),
            ItemKind::Struct(declared) => {
                self.found.push((Element::ShortBlock, self.token_after(declared.name.span).to(item.span)));
                self.found.extend(declared.fields.iter().map(|field| (Element::Entry, field.span)));
                self.params(&declared.fields);
            }
            ItemKind::Blackboard(board) => self.blackboard(board),
            ItemKind::Callable(callable) => {
                self.params(&callable.params);
                self.typed(&callable.result, None);
                match &callable.body {
                    Some(Body::Block(block)) => self.block(block, callable.setup.is_some()),
                    Some(hooks) => self.body(hooks),
                    None => {}
                }
            }
            ItemKind::Mock(mock) => self.body(&mock.body),
            ItemKind::Tree(tree) => {
                self.attachments(&tree.attachments, item.span);
                self.params(&tree.params);
                tree.variables.iter().for_each(|variable| self.binding(Element::Member, variable));
                tree.top.iter().for_each(|top| self.node(top));
            }
            ItemKind::Test(test) => {
                self.args(&test.args);
                test.members.iter().for_each(|member| match member {
                    TestMember::Variable(binding) => self.binding(Element::Member, binding),
                    TestMember::Statement(statement) => self.statement(statement),
                    TestMember::Agent(agent) => {
                        self.found.push((Element::Member, agent.span));
                        self.args(&agent.args);
                    }
                    TestMember::Vary(vary) => {
                        self.found.push((Element::Member, vary.span));
                        self.typed(None, vary.values.iter().flatten());
                    }
                    TestMember::Claim(claim) => {
                        self.found.push((Element::Claim, claim.span));
                        self.typed(None, claim.whenever.iter().flat_map(|pair| &**pair).chain([&claim.expected]));
                    }
                    TestMember::Mock(mock) => {
                        self.found.push((Element::Member, mock.span));
                        self.body(&mock.body);
                    }
                });
            }
        }
    }

    fn token_after(&self, span: Span) -> Span {
        let tokens = &self.file.tokens;
        tokens.get(tokens.partition_point(|token| token.span.start < span.end)).map_or(span.after(), |next| next.span)
    }

    fn blackboard(&mut self, board: &Blackboard) {
        for key in &board.keys {
            self.found.push((Element::Key, key.span));
            self.typed([&key.ty], &key.default);
        }
        board.derived.iter().for_each(|key| self.binding(Element::Key, key));
        for default in &board.defaults {
            self.found.push((Element::Key, default.span));
            self.expr(&default.value);
        }
    }

    fn attachments(&mut self, attachments: &[Attachment], whole: Span) {
        for attachment in attachments {
            self.found.push((Element::Line, attachment.span));
            self.args(&attachment.args);
        }
        let rest = attachments.last().map(|last| self.token_after(last.span).to(whole));
        self.found.extend(rest.map(|rest| (Element::Line, rest)));
    }

    fn node(&mut self, node: &Node) {
        self.found.push((Element::Branch, node.span));
        self.node_inside(node);
    }

    fn node_inside(&mut self, node: &Node) {
        self.attachments(&node.attachments, node.span);
        self.args(&node.args);
        match &node.body {
            NodeBody::None => {}
            NodeBody::Children(children) => children.iter().for_each(|child| self.node(child)),
            NodeBody::Do(block) => self.block(block, true),
            NodeBody::Match(choice) => {
                self.expr(&choice.subject);
                for arm in &choice.arms {
                    self.found.push((Element::Branch, arm.span));
                    let comments_before = |at| self.file.comments.partition_point(|comment| comment.start < at);
                    if comments_before(arm.head.end) < comments_before(arm.body.span.start) {
                        self.found.push((Element::Line, arm.body.span));
                    }
                    self.node_inside(&arm.body);
                }
            }
        }
    }

    fn body(&mut self, body: &Body) {
        match body {
            Body::Block(block) => self.block(block, true),
            Body::Hooks(members) => members.iter().for_each(|member| match member {
                Member::Variable(binding) => self.binding(Element::Member, binding),
                Member::Hook(hook) => {
                    self.found.push((Element::Member, hook.span));
                    self.block(&hook.block, true);
                }
            }),
        }
    }

    fn block(&mut self, block: &Block, may_be_short: bool) {
        let has_blocks =
            |kind: &_| matches!(kind, StatementKind::If { .. } | StatementKind::For(_) | StatementKind::Match(_));
        if may_be_short && matches!(&block.statements[..], [only] if !has_blocks(&only.kind)) {
            self.found.push((Element::ShortBlock, block.span));
        }
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        self.found.push((Element::Member, statement.span));
        match &statement.kind {
            StatementKind::Let(binding) => self.typed(&binding.ty, [&binding.value]),
            StatementKind::Assign { target, value, .. } => self.typed(None, [target, value]),
            StatementKind::If { arms, otherwise } => {
                let alone = arms.len() == 1 && otherwise.is_none();
                arms.iter().for_each(|(condition, _)| self.expr(condition));
                arms.iter().map(|(_, block)| block).chain(otherwise).for_each(|block| self.block(block, alone));
            }
            StatementKind::For(each) => {
                self.expr(&each.list);
                self.block(&each.body, true);
            }
            StatementKind::Match(choice) => {
                self.expr(&choice.subject);
                for arm in &choice.arms {
                    self.found.push((Element::Member, arm.span));
                    self.block(&arm.body, true);
                }
            }
            StatementKind::Call(value) | StatementKind::Expect(value) => self.expr(value),
            StatementKind::Return(value) => self.typed(None, value),
        }
    }

    fn binding(&mut self, element: Element, binding: &Binding) {
        self.found.push((element, binding.span));
        self.typed(&binding.ty, [&binding.value]);
    }

    fn params(&mut self, params: &[Param]) {
        params.iter().for_each(|param| self.typed([&param.ty], &param.default));
    }

    fn args(&mut self, args: &Option<Args>) {
        args.iter().flat_map(|args| &args.list).for_each(|arg| self.expr(&arg.value));
    }

    fn typed<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>, values: impl IntoIterator<Item = &'t Expr>) {
        types.into_iter().for_each(|ty| self.ty(ty));
        values.into_iter().for_each(|value| self.expr(value));
    }

    fn ty(&mut self, ty: &Type) {
        let Some((element, capacity)) = ty.arguments.as_deref() else { return };
        self.found.push((Element::TypeArguments, self.token_after(ty.name.span).to(self.token_after(capacity.span))));
        self.ty(element);
        self.expr(capacity);
    }

    fn expr(&mut self, expr: &Expr) {
        if matches!(expr.kind, ExprKind::If(_) | ExprKind::Match(_)) {
            self.found.push((Element::Choice, expr.span));
        }
        if let ExprKind::Match(choice) = &expr.kind {
            self.found.extend(choice.arms.iter().map(|arm| (Element::Entry, arm.span)));
        }
        expr.children().for_each(|child| self.expr(child));
    }
}
