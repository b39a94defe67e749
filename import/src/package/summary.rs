//! The start of a package: its version, and where its tables are.

use super::cursor::Cursor;
use crate::error::{Error, Result, damaged};

/// The object versions at which something that is read here changed. Unreal 5 counts on from 1000.
pub mod version {
    /// Unreal 4.16.
    pub const OLDEST: i32 = 513;
    pub const LOCALIZATION_ID: i32 = 516;
    pub const IMPORT_PACKAGE_NAME: i32 = 520;
    pub const LAST_OF_UNREAL_4: i32 = 522;
    pub const OPTIONAL_RESOURCES: i32 = 1003;
    pub const NO_EXPORT_GUID: i32 = 1005;
    pub const INHERITED_EXPORTS: i32 = 1006;
    pub const SPLIT_SOFT_PATHS: i32 = 1007;
    pub const SOFT_PATH_TABLE: i32 = 1008;
    pub const SCRIPT_OFFSETS: i32 = 1010;
    pub const TAG_EXTENSIONS: i32 = 1011;
    pub const TAG_TYPE_NAMES: i32 = 1012;
    pub const SAVED_HASH: i32 = 1016;
    /// Unreal 5.7 and 5.8.
    pub const NEWEST: i32 = 1018;
}

const MAGIC: [u8; 4] = 0x9E2A_83C1_u32.to_le_bytes();
/// The package flags that say "cooked" and "without the editor's data".
const COOKED: u32 = 0x200 | 0x8000_0000;

pub struct Summary {
    pub version: i32,
    /// How many bytes hold the summary and all tables.
    pub header_size: i32,
    pub names: Table,
    pub soft_paths: Table,
    pub exports: Table,
    pub imports: Table,
}

#[derive(Default)]
pub struct Table {
    pub count: i32,
    pub offset: i32,
}

impl Summary {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Error::LfsPointer);
        }
        let at = &mut Cursor::at(bytes.strip_prefix(&MAGIC).ok_or(Error::NotAPackage)?, 0)?;
        let version = read_version(at)?;
        let mut early_size = None;
        if version >= version::SAVED_HASH {
            at.take(20)?;
            early_size = Some(at.i32()?);
        }
        let custom_versions = at.count(20)?;
        at.take(custom_versions * 20)?;
        let header_size = early_size.map_or_else(|| at.i32(), Ok)?;
        let _package_name = at.string()?;
        if at.i32()?.cast_unsigned() & COOKED != 0 {
            return Err(Error::Cooked);
        }
        let table = |at: &mut Cursor| Ok(Table { count: at.i32()?, offset: at.i32()? });
        let names = table(at)?;
        let soft_paths = if version >= version::SOFT_PATH_TABLE { table(at)? } else { Table::default() };
        if version >= version::LOCALIZATION_ID {
            at.string()?;
        }
        let _gatherable_text = table(at)?;
        Ok(Self { version, header_size, names, soft_paths, exports: table(at)?, imports: table(at)? })
    }
}

fn read_version(at: &mut Cursor) -> Result<i32> {
    // This number counts down as the summary itself changes.
    let layout = at.i32()?;
    let (_unreal_3, unreal_4) = (at.i32()?, at.i32()?);
    let unreal_5 = if layout <= -8 { at.i32()? } else { 0 };
    let _licensee = at.i32()?;
    let version = unreal_4.max(unreal_5);
    match layout {
        -99..=-10 => Err(Error::TooNew(version)),
        -9..=-1 if version == 0 => Err(Error::Cooked),
        -9..=-7 if unreal_4 > version::LAST_OF_UNREAL_4 || unreal_5 > version::NEWEST => Err(Error::TooNew(version)),
        -9..=-7 if version >= version::OLDEST => Ok(version),
        -9..=-1 => Err(Error::TooOld(version)),
        _ => damaged("its version is none of Unreal 4 or 5"),
    }
}
