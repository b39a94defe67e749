//! How a snapshot passes through serde.
//!
//! Version 1 gave serde its checksum and its contents. Formats disagree about 64-bit numbers, so version 2 gives it
//! only `data`: both in postcard's encoding, as bytes, or in Base64 where the format is text.

use std::fmt;
use std::marker::PhantomData;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::format::damaged;
use crate::digest::Digest;
use crate::error::Error;

const VERSION: u32 = 2;
const NAME: &str = "Sealed";

#[derive(Clone, Debug, PartialEq)]
pub struct Sealed<T> {
    /// Of the contents in postcard's encoding.
    checksum: u64,
    pub contents: T,
}

impl<T: Serialize> Sealed<T> {
    pub fn new(contents: T) -> Self {
        Self { checksum: checksum(&contents), contents }
    }

    pub fn open(&self) -> Result<&T, Error> {
        (self.checksum == checksum(&self.contents))
            .then_some(&self.contents)
            .ok_or_else(|| damaged("its checksum is wrong"))
    }
}

fn checksum(contents: &impl Serialize) -> u64 {
    postcard::to_extend(contents, Digest::EMPTY).map_or(0, |digest| digest.0)
}

impl<T: Serialize> Serialize for Sealed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let data = postcard::to_stdvec(&(self.checksum, &self.contents)).map_err(ser::Error::custom)?;
        let mut fields = serializer.serialize_struct(NAME, 2)?;
        // It comes first, so that a newer snapshot is told as such before anything in it is misread.
        fields.serialize_field("version", &VERSION)?;
        fields.serialize_field("data", &Data(data))?;
        fields.end()
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Sealed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(NAME, &["version", "data", "checksum", "contents"], Fields(PhantomData))
    }
}

fn known<E: de::Error>(version: u32) -> Result<u32, E> {
    let newer =
        || format!("the snapshot has format version {version}, and this release of Ramus reads up to {VERSION}");
    (1..=VERSION).contains(&version).then_some(version).ok_or_else(|| E::custom(newer()))
}

fn needed<V, E: de::Error>(value: Option<V>, name: &'static str) -> Result<V, E> {
    value.ok_or_else(|| E::missing_field(name))
}

struct Fields<T>(PhantomData<T>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Version,
    Data,
    Checksum,
    Contents,
    #[serde(other)]
    Other,
}

impl<'de, T: DeserializeOwned> Visitor<'de> for Fields<T> {
    type Value = Sealed<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a snapshot of Ramus")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Sealed<T>, A::Error> {
        if known(needed(fields.next_element()?, "version")?)? > 1 {
            return needed(fields.next_element::<Data>()?, "data")?.unpack();
        }
        let checksum = needed(fields.next_element()?, "checksum")?;
        Ok(Sealed { checksum, contents: needed(fields.next_element()?, "contents")? })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Sealed<T>, A::Error> {
        let (mut version, mut data, mut checksum, mut contents) = (None, None::<Data>, None, None);
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Version => version = Some(known(fields.next_value()?)?),
                Field::Data => data = Some(fields.next_value()?),
                Field::Checksum => checksum = Some(fields.next_value()?),
                Field::Contents => contents = Some(fields.next_value()?),
                Field::Other => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        match needed(version, "version")? {
            1 => Ok(Sealed { checksum: needed(checksum, "checksum")?, contents: needed(contents, "contents")? }),
            _ => needed(data, "data")?.unpack(),
        }
    }
}

struct Data(Vec<u8>);

impl Data {
    fn unpack<T: DeserializeOwned, E: de::Error>(self) -> Result<Sealed<T>, E> {
        let (checksum, contents) = postcard::from_bytes(&self.0).map_err(|error| E::custom(damaged(error)))?;
        Ok(Sealed { checksum, contents })
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(&BASE64_STANDARD.encode(&self.0)),
            false => serializer.serialize_bytes(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_string(Data(Vec::new())),
            false => deserializer.deserialize_byte_buf(Data(Vec::new())),
        }
    }
}

impl Visitor<'_> for Data {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the data of a snapshot")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Data, E> {
        BASE64_STANDARD.decode(text).map(Data).map_err(|error| E::custom(damaged(error)))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Data, E> {
        Ok(Data(bytes.into()))
    }
}
