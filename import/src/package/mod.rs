//! A `.uasset` file as Unreal's editor saves it: a table of names, one of the objects that it takes from other
//! packages (imports), and one of its own (exports), each with its tagged properties.
//!
//! Time and memory are bounded whatever the bytes: the file has a limit, and all that is made of it draws on a budget.

mod cursor;
mod properties;
mod summary;

use std::cell::Cell;
use std::io::Read;

use self::cursor::Cursor;
pub use self::properties::{Properties, Property};
use self::summary::{Summary, Table, version};
use crate::error::{Error, Refusal, Result, damaged};

const MAX_SIZE: usize = 32 << 20;
const BUDGET: usize = 128 << 20;
/// Unreal's own limit.
const MAX_NAME: usize = 1024;
/// Enough for any summary, and for the names of a tree or a blackboard.
const HEAD: usize = 64 << 10;

pub struct Package {
    bytes: Vec<u8>,
    version: i32,
    names: Vec<String>,
    soft_paths: Vec<String>,
    imports: Vec<Import>,
    exports: Vec<Export>,
    budget: Cell<usize>,
}

/// An object of another package, such as `BB_Enemy` of `/Game/AI/BB_Enemy`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Reference {
    pub package: String,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExportId(usize);

struct Import {
    class: String,
    outer: i32,
    name: String,
}

struct Export {
    class: i32,
    name: String,
    is_asset: bool,
    size: i64,
    offset: i64,
    /// Where its properties begin, from `offset`.
    properties: i64,
}

impl Package {
    /// Reads the whole of a file only if its asset has one of the `classes`, so that a texture costs next to nothing.
    pub fn read(mut file: impl Read, classes: &[&str]) -> std::result::Result<(Self, ExportId), Refusal> {
        let mut package = Self {
            bytes: Vec::new(),
            version: 0,
            names: Vec::new(),
            soft_paths: Vec::new(),
            imports: Vec::new(),
            exports: Vec::new(),
            budget: Cell::new(BUDGET),
        };
        let error = match package.load(&mut file, classes) {
            Ok(asset) => return Ok((package, asset)),
            Err(error) => error,
        };
        let mentions = |class: &[u8]| package.bytes.windows(class.len()).any(|bytes| bytes == class);
        let is_other_kind = match error {
            Error::OtherKind(_) => true,
            // Its tables were not read, but in every version they hold its class as plain text.
            Error::Cooked | Error::TooOld(_) | Error::TooNew(_) | Error::TooLarge(_) => {
                !mentions(b"\0BehaviorTree\0") && !mentions(b"\0BlackboardData\0")
            }
            Error::Io(_) | Error::NotAPackage | Error::LfsPointer | Error::Damaged(_) => false,
        };
        Err(Refusal { error, is_other_kind })
    }

    fn load(&mut self, file: &mut impl Read, classes: &[&str]) -> Result<ExportId> {
        self.fill(file, HEAD)?;
        let summary = Summary::read(&self.bytes)?;
        self.version = summary.version;
        self.fill(file, summary.header_size.max(0) as usize)?;
        self.names = self.table(&summary.names, 8, |at| {
            let (name, _hashes) = (self.string(at)?, at.i32()?);
            if name.chars().count() > MAX_NAME { damaged("a name is longer than Unreal allows") } else { Ok(name) }
        })?;
        self.imports = self.table(&summary.imports, 28, |at| self.read_import(at))?;
        self.exports = self.table(&summary.exports, 72, |at| self.read_export(at))?;
        let Some(asset) = self.exports().find(|id| self.exports[id.0].is_asset) else {
            return Err(Error::OtherKind("no class".into()));
        };
        let class = self.class(asset)?.name;
        if !classes.contains(&&*class) {
            return Err(Error::OtherKind(class));
        }
        self.soft_paths = self.table(&summary.soft_paths, 20, |at| self.spelt_soft_path(at))?;
        self.fill(file, usize::MAX)?;
        Ok(asset)
    }

    /// Reads on until there are `length` bytes, or the file ends.
    fn fill(&mut self, file: &mut impl Read, length: usize) -> Result<()> {
        let more = length.min(MAX_SIZE + 1).saturating_sub(self.bytes.len());
        file.take(more as u64).read_to_end(&mut self.bytes).map_err(Error::Io)?;
        match self.bytes.len() > MAX_SIZE {
            true => Err(Error::TooLarge(format!("more than {} MiB", MAX_SIZE >> 20))),
            false => Ok(()),
        }
    }

    fn table<T>(&self, table: &Table, least: usize, entry: impl Fn(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
        let mut at = Cursor::at(&self.bytes, table.offset)?;
        (0..at.room_for(table.count, least)?).map(|_| entry(&mut at)).collect()
    }

    /// `size` if the package is of that version or later.
    fn since(&self, version: i32, size: usize) -> usize {
        if self.version >= version { size } else { 0 }
    }

    fn read_import(&self, at: &mut Cursor) -> Result<Import> {
        let _class_package = at.take(8)?;
        let import = Import { class: self.name(at)?, outer: at.i32()?, name: self.name(at)? };
        at.take(self.since(version::IMPORT_PACKAGE_NAME, 8) + self.since(version::OPTIONAL_RESOURCES, 4))?;
        Ok(import)
    }

    fn read_export(&self, at: &mut Cursor) -> Result<Export> {
        let (class, _super_and_template, outer) = (at.i32()?, at.take(8)?, at.i32()?);
        let (name, _flags, size, offset) = (self.name(at)?, at.i32()?, at.i64()?, at.i64()?);
        // Five words of flags, with the package's GUID or one more word among them.
        at.take(20 + 16 - self.since(version::NO_EXPORT_GUID, 16) + self.since(version::INHERITED_EXPORTS, 4))?;
        let is_asset = at.i32()? != 0 && outer == 0;
        let _hash_and_dependencies = at.take(self.since(version::OPTIONAL_RESOURCES, 4) + 20)?;
        let (properties, _end) = if self.version >= version::SCRIPT_OFFSETS { (at.i64()?, at.i64()?) } else { (0, 0) };
        Ok(Export { class, name, is_asset, size, offset, properties })
    }

    /// Accounts for one more thing that is made of the file, with this much text.
    pub fn spend(&self, text: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(text + 64);
        self.budget.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Error::TooLarge(format!("more than {} MiB once it is unpacked", BUDGET >> 20)))
    }

    fn string(&self, at: &mut Cursor) -> Result<String> {
        let before = at.left();
        let string = at.string();
        // A wrong one has taken time too.
        self.spend(before - at.left())?;
        string
    }

    /// A place in the table of names, and a number that is one more than its suffix.
    fn name(&self, at: &mut Cursor) -> Result<String> {
        let (index, number) = (at.i32()?, at.i32()?.cast_unsigned());
        let Some(name) = usize::try_from(index).ok().and_then(|index| self.names.get(index)) else {
            return damaged(format!("it uses name {index}, but has {}", self.names.len()));
        };
        self.spend(name.len())?;
        Ok(if number == 0 { name.clone() } else { format!("{name}_{}", number - 1) })
    }

    fn spelt_soft_path(&self, at: &mut Cursor) -> Result<String> {
        let mut path = self.name(at)?;
        if self.version >= version::SPLIT_SOFT_PATHS {
            path = format!("{path}.{}", self.name(at)?);
        }
        let inside = self.string(at)?;
        Ok(if inside.is_empty() { path } else { format!("{path}:{inside}") })
    }

    /// Exports count up from 1, and imports down from -1.
    fn object(&self, index: i32) -> Result<Property> {
        match usize::try_from(index) {
            Ok(0) => Ok(Property::Null),
            Ok(number) if number <= self.exports.len() => Ok(Property::Export(ExportId(number - 1))),
            _ => self.reference(index).map(Property::Import),
        }
    }

    fn reference(&self, index: i32) -> Result<Reference> {
        let import = |index: i32| self.imports.get(usize::try_from(!index).ok()?);
        // The chain of outer objects ends at the package, and could be a circle.
        let mut chain = std::iter::successors(import(index), |inner| import(inner.outer)).take(16);
        match (import(index), chain.find(|import| import.outer >= 0)) {
            (Some(object), Some(package)) => {
                self.spend(object.name.len() + package.name.len())?;
                Ok(Reference { package: package.name.clone(), name: object.name.clone() })
            }
            _ => damaged(format!("it refers to object {index}, which it does not have")),
        }
    }

    pub fn exports(&self) -> impl Iterator<Item = ExportId> {
        (0..self.exports.len()).map(ExportId)
    }

    pub fn name_of(&self, id: ExportId) -> &str {
        &self.exports[id.0].name
    }

    pub fn class(&self, id: ExportId) -> Result<Reference> {
        Ok(match self.object(self.exports[id.0].class)? {
            Property::Import(class) => class,
            Property::Export(class) => Reference { package: String::new(), name: self.name_of(class).into() },
            _ => Reference { package: String::new(), name: "Class".into() },
        })
    }

    /// The first import that has one of these classes.
    pub fn import_of(&self, classes: &[&str]) -> Option<Reference> {
        let position = self.imports.iter().position(|import| classes.contains(&&*import.class))?;
        self.reference(!(position as i32)).ok()
    }

    pub fn properties(&self, id: ExportId) -> Result<Properties> {
        self.object_properties(&mut self.data(id)?)
    }

    /// The names and values that follow the properties of an enum.
    pub fn enumerators(&self, id: ExportId) -> Result<Vec<(String, i64)>> {
        let at = &mut self.data(id)?;
        self.object_properties(at)?;
        if at.i32()? != 0 {
            let _guid = at.take(16)?;
        }
        (0..at.count(16)?).map(|_| Ok((self.name(at)?, at.i64()?))).collect()
    }

    fn data(&self, id: ExportId) -> Result<Cursor<'_>> {
        let export = &self.exports[id.0];
        let mut at = Cursor::at(&self.bytes, export.offset)?.take(export.size)?;
        at.take(export.properties)?;
        Ok(at)
    }
}
