//! A compiled tree, ready to run: its schema, and its code with and without trace events.

use std::any::Any;
use std::sync::OnceLock;

use crate::abi::{ENTRIES, NativeEntry};
use crate::engine::interp::{Bytecode, Machine};
use crate::error::Error;
use crate::ir::{Scratch, Verified};
use crate::schema::Schema;

/// One build of a tree.
pub struct Code {
    pub(crate) kind: CodeKind,
    pub(crate) scratch: Scratch,
    needs: Needs,
}

pub(crate) enum CodeKind {
    Interpreted(Bytecode),
    Native { entries: [NativeEntry; ENTRIES], _memory: Box<dyn Any + Send + Sync> },
}

/// The bounds that the verifier held the code to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    pub state: u32,
    pub shared: u32,
    pub hooks: u32,
}

impl Needs {
    pub fn of(module: &Verified) -> Self {
        Self { state: module.state_size, shared: module.shared_size, hooks: module.hooks }
    }

    pub(crate) fn of_schema(Schema { state, shared, hooks, .. }: &Schema) -> Self {
        let hooks = hooks.len() as u32 + crate::abi::hook::FIRST_EXTERN;
        Self { state: state.len() as u32, shared: shared.len() as u32, hooks }
    }
}

impl Code {
    pub fn interpreted(module: &Verified) -> Self {
        Self {
            kind: CodeKind::Interpreted(Bytecode::new(module)),
            scratch: module.scratch.clone(),
            needs: Needs::of(module),
        }
    }

    /// # Safety
    ///
    /// The entries must be a faithful translation of a verified module with these needs and this scratch, and must stay callable
    /// for as long as `memory` lives.
    #[allow(unsafe_code)]
    pub unsafe fn native(
        entries: [NativeEntry; ENTRIES],
        needs: Needs,
        scratch: Scratch,
        memory: Box<dyn Any + Send + Sync>,
    ) -> Self {
        Self { kind: CodeKind::Native { entries, _memory: memory }, scratch, needs }
    }

    pub(crate) fn machine(&self) -> Machine {
        match &self.kind {
            CodeKind::Interpreted(bytecode) => bytecode.machine(),
            CodeKind::Native { .. } => Machine::with_scratch(&self.scratch),
        }
    }
}

type Build = dyn Fn(bool) -> Result<Code, Error> + Send + Sync;

/// Each build is made when it is first needed, so a tree that is never traced is compiled once.
pub struct Image {
    schema: Schema,
    build: Box<Build>,
    builds: [OnceLock<Result<Code, Error>>; 2],
}

impl Image {
    /// `build` is told whether to compile trace events in.
    pub fn new(schema: Schema, build: impl Fn(bool) -> Result<Code, Error> + Send + Sync + 'static) -> Self {
        Self { schema, build: Box::new(build), builds: Default::default() }
    }

    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The code stays within the schema's blocks and hooks.
    pub fn code(&self, traced: bool) -> Result<&Code, Error> {
        let code = self.builds[usize::from(traced)].get_or_init(|| {
            let needs = Needs::of_schema(&self.schema);
            (self.build)(traced).inspect(|code| assert_eq!(code.needs, needs, "the code belongs to another schema"))
        });
        code.as_ref().map_err(Error::clone)
    }

    /// The build, if it has been made.
    #[inline]
    pub(crate) fn built(&self, traced: bool) -> Option<&Code> {
        self.builds[usize::from(traced)].get()?.as_ref().ok()
    }
}
