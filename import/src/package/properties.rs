//! Tagged properties. An object stores those that differ from its class's defaults, each with its name, type and size,
//! so a value that is not understood can be passed over.

use super::cursor::Cursor;
use super::summary::version;
use super::{ExportId, Package, Reference};
use crate::error::{Error, Result, damaged};

const MAX_DEPTH: usize = 16;

pub enum Property {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A name, a string or a text.
    Text(String),
    /// Such as `EBTFlowAbortMode::Both`.
    Enumerator(String),
    Null,
    Export(ExportId),
    Import(Reference),
    /// A vector, or a rotator's pitch, yaw and roll.
    Vector([f64; 3]),
    /// With the name of its type.
    Struct(String, Properties),
    Array(Vec<Property>),
    Map(Vec<(Property, Property)>),
    /// With the name of its type.
    Unread(String),
}

#[derive(Default)]
pub struct Properties(pub Vec<(String, Property)>);

impl Properties {
    /// Unreal's names ignore case.
    pub fn take(&mut self, name: &str) -> Option<Property> {
        let position = self.0.iter().position(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(self.0.remove(position).1)
    }

    /// A text that is not empty.
    pub fn text(&mut self, name: &str) -> Option<String> {
        match self.take(name)? {
            Property::Text(text) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn name(&mut self, name: &str) -> Option<String> {
        self.text(name).filter(|name| name != "None")
    }

    pub fn int(&mut self, name: &str) -> Option<i64> {
        if let Property::Int(int) = self.take(name)? { Some(int) } else { None }
    }

    pub fn flag(&mut self, name: &str) -> bool {
        matches!(self.take(name), Some(Property::Bool(true)))
    }

    pub fn export(&mut self, name: &str) -> Result<Option<ExportId>> {
        match self.take(name) {
            Some(Property::Export(id)) => Ok(Some(id)),
            Some(Property::Null) | None => Ok(None),
            Some(_) => damaged(format!("its {name} is not an object of its own")),
        }
    }

    pub fn import(&mut self, name: &str) -> Result<Option<Reference>> {
        match self.take(name) {
            Some(Property::Import(reference)) => Ok(Some(reference)),
            Some(Property::Null) | None => Ok(None),
            Some(_) => damaged(format!("its {name} is not another asset")),
        }
    }

    pub fn exports(&mut self, name: &str) -> Result<Vec<Option<ExportId>>> {
        self.list(name, |element| match element {
            Property::Export(id) => Some(Some(id)),
            Property::Null => Some(None),
            _ => None,
        })
    }

    pub fn structs(&mut self, name: &str) -> Result<Vec<Properties>> {
        self.list(name, |element| if let Property::Struct(_, fields) = element { Some(fields) } else { None })
    }

    fn list<T>(&mut self, name: &str, element: fn(Property) -> Option<T>) -> Result<Vec<T>> {
        let elements = match self.take(name) {
            Some(Property::Array(elements)) => elements.into_iter().map(element).collect(),
            Some(_) => None,
            None => Some(Vec::new()),
        };
        elements.map_or_else(|| damaged(format!("its list of {name} cannot be read")), Ok)
    }
}

/// Such as `ArrayProperty(StructProperty(Vector))`.
struct Type {
    name: String,
    arguments: Vec<Type>,
}

struct Tag {
    name: String,
    ty: Type,
    size: i32,
    /// A `bool` has its value here, and no bytes.
    is_true: bool,
}

impl Package {
    pub(super) fn object_properties(&self, at: &mut Cursor) -> Result<Properties> {
        self.extensions(at, 1)?;
        self.tagged(at, 0)
    }

    /// Passes over a byte of flags, and the `size` bytes about overrides that one of them announces.
    fn extensions(&self, at: &mut Cursor, size: usize) -> Result<()> {
        match if self.version >= version::TAG_EXTENSIONS { at.u8()? } else { 0 } {
            0 => Ok(()),
            2 => at.take(size).map(drop),
            flags => damaged(format!("its properties have an unknown extension, {flags}")),
        }
    }

    fn tagged(&self, at: &mut Cursor, depth: usize) -> Result<Properties> {
        let mut properties = Vec::new();
        while let Some(Tag { name, ty, size, is_true }) = self.tag(at)? {
            let mut bytes = at.take(size)?;
            let value = match self.value(&ty, bytes.left(), &mut bytes, depth) {
                _ if ty.name == "BoolProperty" => Property::Bool(is_true),
                Ok(value) if bytes.left() == 0 => value,
                Err(error @ Error::TooLarge(_)) => return Err(error),
                // A struct may store itself in its own way, and older tags do not say so.
                _ => Property::Unread(match &ty.arguments[..] {
                    [inner, ..] if ty.name == "StructProperty" => inner.name.clone(),
                    _ => ty.name,
                }),
            };
            properties.push((name, value));
        }
        Ok(Properties(properties))
    }

    fn tag(&self, at: &mut Cursor) -> Result<Option<Tag>> {
        let name = self.name(at)?;
        if name == "None" {
            return Ok(None);
        }
        let (mut tag, index) =
            if self.version >= version::TAG_TYPE_NAMES { self.new_tag(name, at)? } else { self.old_tag(name, at)? };
        // Each element of a C array has a tag of its own.
        if index != 0 {
            tag.name = format!("{}_{index}", tag.name);
        }
        Ok(Some(tag))
    }

    fn old_tag(&self, name: String, at: &mut Cursor) -> Result<(Tag, i32)> {
        let (kind, size, index) = (self.name(at)?, at.i32()?, at.i32()?);
        let count = match &*kind {
            "StructProperty" | "ByteProperty" | "EnumProperty" => 1,
            "ArrayProperty" | "SetProperty" | "OptionalProperty" => 1,
            "MapProperty" => 2,
            _ => 0,
        };
        let arguments = (0..count).map(|_| Ok(Type { name: self.name(at)?, arguments: Vec::new() }));
        let arguments = arguments.collect::<Result<_>>()?;
        let _struct_guid = at.take(if kind == "StructProperty" { 16 } else { 0 })?;
        let is_true = kind == "BoolProperty" && at.u8()? != 0;
        if at.u8()? != 0 {
            let _guid = at.take(16)?;
        }
        self.extensions(at, 5)?;
        Ok((Tag { name, ty: Type { name: kind, arguments }, size, is_true }, index))
    }

    fn new_tag(&self, name: String, at: &mut Cursor) -> Result<(Tag, i32)> {
        let (ty, size, flags) = (self.type_name(at, 0)?, at.i32()?, at.u8()?);
        let [has_index, has_guid, has_extensions, is_true] = [1, 2, 4, 16].map(|bit| flags & bit != 0);
        let index = if has_index { at.i32()? } else { 0 };
        at.take(if has_guid { 16 } else { 0 })?;
        if has_extensions {
            self.extensions(at, 5)?;
        }
        Ok((Tag { name, ty, size, is_true }, index))
    }

    fn type_name(&self, at: &mut Cursor, depth: usize) -> Result<Type> {
        if depth > MAX_DEPTH {
            return damaged("a property's type has no end");
        }
        let name = self.name(at)?;
        let arguments = (0..at.count(12)?).map(|_| self.type_name(at, depth + 1)).collect::<Result<_>>()?;
        Ok(Type { name, arguments })
    }

    /// `size` tells a byte from an enumerator, and floats from doubles.
    fn value(&self, ty: &Type, size: usize, at: &mut Cursor, depth: usize) -> Result<Property> {
        self.spend(0)?;
        Ok(match (&*ty.name, &ty.arguments[..]) {
            _ if depth > MAX_DEPTH => return damaged("its properties nest too deeply"),
            ("BoolProperty", _) => Property::Bool(at.u8()? != 0),
            ("ByteProperty", _) if size == 1 => Property::Int(at.u8()?.into()),
            ("ByteProperty" | "EnumProperty", _) => Property::Enumerator(self.name(at)?),
            ("Int8Property", _) => Property::Int(at.u8()?.cast_signed().into()),
            ("Int16Property", _) => Property::Int(i16::from_le_bytes(at.array()?).into()),
            ("UInt16Property", _) => Property::Int(u16::from_le_bytes(at.array()?).into()),
            ("IntProperty", _) => Property::Int(at.i32()?.into()),
            ("UInt32Property", _) => Property::Int(at.i32()?.cast_unsigned().into()),
            ("Int64Property", _) => Property::Int(at.i64()?),
            ("FloatProperty", _) => Property::Float(real(at, 4)?),
            ("DoubleProperty", _) => Property::Float(real(at, 8)?),
            ("NameProperty", _) => Property::Text(self.name(at)?),
            ("StrProperty", _) => Property::Text(self.string(at)?),
            ("TextProperty", _) => Property::Text(self.text(at)?),
            ("ObjectProperty" | "ClassProperty", _) => self.object(at.i32()?)?,
            ("SoftObjectProperty" | "SoftClassProperty", _) => self.soft_path(at)?,
            ("StructProperty", [name, ..]) => self.structure(&name.name, size, at, depth + 1)?,
            ("ArrayProperty", [element]) => self.array(element, at, depth + 1)?,
            ("MapProperty", [key, value]) => {
                let _removed = at.i32()?;
                let count = at.count(2)?;
                let mut part = |ty| self.value(ty, 1, at, depth + 1);
                Property::Map((0..count).map(|_| Ok((part(key)?, part(value)?))).collect::<Result<_>>()?)
            }
            _ => return damaged("a property has an unknown type"),
        })
    }

    fn structure(&self, name: &str, size: usize, at: &mut Cursor, depth: usize) -> Result<Property> {
        Ok(match name {
            "Vector" | "Rotator" => Property::Vector([real(at, size / 3)?, real(at, size / 3)?, real(at, size / 3)?]),
            "SoftObjectPath" | "SoftClassPath" => self.soft_path(at)?,
            "GameplayTagContainer" => {
                Property::Text((0..at.count(8)?).map(|_| self.name(at)).collect::<Result<Vec<_>>>()?.join(", "))
            }
            _ => {
                self.spend(name.len())?;
                Property::Struct(name.into(), self.tagged(at, depth)?)
            }
        })
    }

    fn array(&self, element: &Type, at: &mut Cursor, depth: usize) -> Result<Property> {
        let count = at.count(1)?;
        // An old tag has no room for the struct's name, so a second one follows the count.
        let has_tag = element.name == "StructProperty" && self.version < version::TAG_TYPE_NAMES;
        let inner = if has_tag { self.tag(at)? } else { None };
        let (element, size) = (inner.as_ref().map_or(element, |tag| &tag.ty), at.left() / count.max(1));
        (0..count).map(|_| self.value(element, size, at, depth)).collect::<Result<_>>().map(Property::Array)
    }

    /// The source string of a text that can be translated.
    fn text(&self, at: &mut Cursor) -> Result<String> {
        let _flags = at.i32()?;
        match at.u8()? {
            0 => {
                let (_namespace, _key) = (self.string(at)?, self.string(at)?);
                self.string(at)
            }
            255 if at.left() == 0 || at.i32()? == 0 => Ok(String::new()),
            255 => self.string(at),
            _ => damaged("a text is made of others"),
        }
    }

    fn soft_path(&self, at: &mut Cursor) -> Result<Property> {
        if self.soft_paths.is_empty() {
            return self.spelt_soft_path(at).map(Property::Text);
        }
        let Some(path) = usize::try_from(at.i32()?).ok().and_then(|index| self.soft_paths.get(index)) else {
            return damaged("it uses a path that it does not have");
        };
        self.spend(path.len())?;
        Ok(Property::Text(path.clone()))
    }
}

fn real(at: &mut Cursor, size: usize) -> Result<f64> {
    if size == 8 {
        at.array().map(f64::from_le_bytes)
    } else {
        at.array().map(|bytes| f32::from_le_bytes(bytes).into())
    }
}
