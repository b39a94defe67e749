//! Writes packages as Unreal's editor does, in the layout of any version.

/// The object versions of 4.20, 4.27, 5.0, 5.3, 5.4 and 5.7, and one between 5.3 and 5.4 with a tag of its own.
pub const VERSIONS: [i32; 7] = [516, 522, 1004, 1009, 1011, 1012, 1018];

#[derive(Clone)]
pub enum P {
    Bool(bool),
    Byte(u8),
    Int(i32),
    Float(f32),
    Name(String),
    Str(String),
    /// Such as `EBTFlowAbortMode::Both`.
    Enum(&'static str),
    Vector([f32; 3]),
    Object(Object),
    /// A package's path.
    Asset(String),
    /// Counted as a package does it.
    Index(i32),
    Struct(&'static str, Vec<(String, P)>),
    Array(Vec<P>),
    Map(Vec<(P, P)>),
    Text(String),
}

#[derive(Clone)]
pub struct Object {
    /// Such as `/Script/AIModule.BTTask_Wait`.
    pub class: String,
    pub properties: Vec<(String, P)>,
    /// On its node in the editor's graph.
    pub comment: Option<String>,
    /// For an enum.
    pub enumerators: Vec<String>,
}

pub fn object(class: &str) -> Object {
    let class = if class.starts_with('/') { class.into() } else { format!("/Script/AIModule.{class}") };
    Object { class, properties: Vec::new(), comment: None, enumerators: Vec::new() }
}

impl Object {
    pub fn with(mut self, name: &str, value: P) -> Self {
        self.properties.push((name.into(), value));
        self
    }

    pub fn comment(self, text: &str) -> Self {
        Self { comment: Some(text.into()), ..self }
    }

    /// The bytes of a package whose asset this is.
    pub fn package(&self, name: &str, version: i32) -> Vec<u8> {
        let mut writer = Writer { version, names: Vec::new(), imports: Vec::new(), exports: Vec::new() };
        writer.export(self, Some(name));
        writer.finish()
    }
}

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    if text.is_ascii() {
        return [&ints(&[text.len() as i32 + 1]), text.as_bytes(), &[0]].concat();
    }
    let units: Vec<u16> = text.encode_utf16().chain([0]).collect();
    ints(&[-(units.len() as i32)]).into_iter().chain(units.into_iter().flat_map(u16::to_le_bytes)).collect()
}

struct Writer {
    version: i32,
    names: Vec<String>,
    imports: Vec<Vec<u8>>,
    /// Each one's class, name and data.
    exports: Vec<(i32, Vec<u8>, Vec<u8>)>,
}

impl Writer {
    fn zeros(&self, since: i32, count: usize) -> Vec<u8> {
        vec![0; if self.version >= since { count } else { 0 }]
    }

    fn name(&mut self, name: &str) -> Vec<u8> {
        if !self.names.iter().any(|known| known == name) {
            self.names.push(name.into());
        }
        ints(&[self.names.iter().position(|known| known == name).unwrap() as i32, 0])
    }

    fn import(&mut self, class: &str, outer: i32, name: &str) -> i32 {
        let [package, class, name] = ["/Script/CoreUObject", class, name].map(|text| self.name(text));
        self.imports.push([package, class, ints(&[outer]), name, self.zeros(520, 8), self.zeros(1003, 4)].concat());
        -(self.imports.len() as i32)
    }

    /// A class is `package.name`; an asset has its package's last word as its name.
    fn reference(&mut self, path: &str) -> i32 {
        let asset = || (path, path.rsplit('/').next().unwrap());
        let (package, name) = path.rsplit_once('.').unwrap_or_else(asset);
        let outer = self.import("Package", 0, package);
        self.import(if path.contains('.') { "Class" } else { "BlackboardData" }, outer, name)
    }

    fn export(&mut self, object: &Object, name: Option<&str>) -> i32 {
        let (place, class) = (self.exports.len(), self.reference(&object.class));
        let name = self.name(name.unwrap_or("Node"));
        self.exports.push((class, name, Vec::new()));
        let mut data = [self.zeros(1011, 1), self.properties(&object.properties), ints(&[0])].concat();
        if !object.enumerators.is_empty() {
            data.extend(ints(&[object.enumerators.len() as i32]));
            for (value, name) in (0..).zip(&object.enumerators) {
                data.extend([self.name(name), ints(&[value, 0])].concat());
            }
        }
        self.exports[place].2 = data;
        if let Some(comment) = &object.comment {
            let drawn = self::object("/Script/BehaviorTreeEditor.BehaviorTreeGraphNode_Task");
            let drawn = drawn.with("NodeInstance", P::Index(place as i32 + 1));
            self.export(&drawn.with("NodeComment", P::Str(comment.clone())), None);
        }
        place as i32 + 1
    }

    fn properties(&mut self, properties: &[(String, P)]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, property) in properties {
            let value = self.value(name, property);
            bytes.extend([self.tag(name, property, value.len()), value].concat());
        }
        [bytes, self.name("None")].concat()
    }

    fn tag(&mut self, name: &str, property: &P, size: usize) -> Vec<u8> {
        let (kind, inner) = kind(property);
        let (name, is_true) = (self.name(name), matches!(property, P::Bool(true)));
        if self.version >= 1012 {
            return [name, self.type_name(property), ints(&[size as i32]), vec![16 * u8::from(is_true)]].concat();
        }
        let mut tag = [name, self.name(kind), ints(&[size as i32, 0])].concat();
        inner.iter().for_each(|name| tag.extend(self.name(name)));
        match kind {
            "StructProperty" => tag.extend([0; 16]),
            "BoolProperty" => tag.push(is_true.into()),
            _ => {}
        }
        [tag, vec![0], self.zeros(1011, 1)].concat()
    }

    fn type_name(&mut self, property: &P) -> Vec<u8> {
        let (kind, inner) = kind(property);
        let arguments: Vec<_> = match property {
            P::Array(elements) => vec![self.type_name(elements.first().unwrap_or(&P::Index(0)))],
            P::Map(pairs) => vec![self.type_name(&pairs[0].0), self.type_name(&pairs[0].1)],
            P::Byte(_) => Vec::new(),
            _ => {
                let named = |name| [self.name(name), ints(&[1]), self.name("/Script/AIModule"), ints(&[0])].concat();
                inner.into_iter().map(named).collect()
            }
        };
        [self.name(kind), ints(&[arguments.len() as i32]), arguments.concat()].concat()
    }

    fn value(&mut self, name: &str, property: &P) -> Vec<u8> {
        match property {
            P::Bool(_) => Vec::new(),
            P::Byte(byte) => vec![*byte],
            P::Int(int) | P::Index(int) => ints(&[*int]),
            P::Float(float) => float.to_le_bytes().into(),
            P::Name(name) => self.name(name),
            P::Enum(name) => self.name(name),
            P::Str(text) => string(text),
            P::Text(text) => [ints(&[0]), vec![0], string(""), string("KEY"), string(text)].concat(),
            P::Vector(parts) if self.version >= 1004 => parts.map(|part| f64::from(part).to_le_bytes()).concat(),
            P::Vector(parts) => parts.map(f32::to_le_bytes).concat(),
            P::Object(object) => ints(&[self.export(object, None)]),
            P::Asset(path) => ints(&[self.reference(path)]),
            P::Struct(_, fields) => self.properties(fields),
            P::Array(elements) => {
                let bytes: Vec<u8> = elements.iter().flat_map(|element| self.value(name, element)).collect();
                let first = elements.first().filter(|first| matches!(first, P::Struct(..)) && self.version < 1012);
                let tag = first.map(|first| self.tag(name, first, bytes.len())).unwrap_or_default();
                [ints(&[elements.len() as i32]), tag, bytes].concat()
            }
            P::Map(pairs) => {
                let bytes = pairs.iter().flat_map(|(key, value)| [key, value]).flat_map(|part| self.value(name, part));
                ints(&[0, pairs.len() as i32]).into_iter().chain(bytes).collect()
            }
        }
    }

    fn summary(&self, [names, imports, exports, data]: [usize; 4]) -> Vec<u8> {
        let table = |count: usize, offset: usize| ints(&[count as i32, offset as i32]);
        let (size, custom_version) = (ints(&[data as i32]), [ints(&[1]), vec![7; 20]].concat());
        let parts = [
            0x9E2A_83C1_u32.to_le_bytes().into(),
            match self.version {
                ..1000 => ints(&[-7, 864, self.version, 0]),
                1000..1016 => ints(&[-8, 864, 522, self.version, 0]),
                _ => ints(&[-9, 864, 522, self.version, 0]),
            },
            if self.version < 1016 {
                [custom_version, size].concat()
            } else {
                [vec![9; 20], size, custom_version].concat()
            },
            string("None"),
            ints(&[0]),
            table(self.names.len(), names),
            self.zeros(1008, 8),
            string("0123456789ABCDEF"),
            table(0, 0),
            table(self.exports.len(), exports),
            table(self.imports.len(), imports),
        ];
        parts.concat()
    }

    fn export_table(&self, mut offset: usize) -> Vec<u8> {
        let entry = |(place, (class, name, data)): (usize, &(i32, Vec<u8>, Vec<u8>))| {
            let (size, start) = (data.len() as i32, offset as i32);
            offset += data.len();
            let guid = vec![0; if self.version < 1005 { 16 } else { 0 }];
            let head = [ints(&[*class, 0, 0, (place > 0).into()]), name.clone(), ints(&[0, size, 0, start, 0])];
            let flags = [ints(&[0; 3]), guid, self.zeros(1006, 4), ints(&[0, 0, (place == 0).into()])];
            let script = if self.version >= 1010 { ints(&[0, 0, size, 0]) } else { Vec::new() };
            [head.concat(), flags.concat(), self.zeros(1003, 4), ints(&[-1, 0, 0, 0, 0]), script].concat()
        };
        self.exports.iter().enumerate().flat_map(entry).collect()
    }

    fn finish(self) -> Vec<u8> {
        let names: Vec<u8> = self.names.iter().flat_map(|name| [string(name), ints(&[0])].concat()).collect();
        let imports = self.imports.concat();
        let mut end = 0;
        let offsets =
            [self.summary([0; 4]).len(), names.len(), imports.len(), self.export_table(0).len()].map(|size| {
                end += size;
                end
            });
        let data = self.exports.iter().flat_map(|(.., data)| data.clone()).collect();
        [self.summary(offsets), names, imports, self.export_table(offsets[3]), data].concat()
    }
}

/// A property's type, and the names that an old tag has beside it.
fn kind(property: &P) -> (&'static str, Vec<&'static str>) {
    match property {
        P::Bool(_) => ("BoolProperty", Vec::new()),
        P::Byte(_) => ("ByteProperty", vec!["None"]),
        P::Int(_) => ("IntProperty", Vec::new()),
        P::Float(_) => ("FloatProperty", Vec::new()),
        P::Name(_) => ("NameProperty", Vec::new()),
        P::Str(_) => ("StrProperty", Vec::new()),
        P::Text(_) => ("TextProperty", Vec::new()),
        P::Enum(case) => ("ByteProperty", vec![case.split("::").next().unwrap()]),
        P::Vector(_) => ("StructProperty", vec!["Vector"]),
        P::Object(_) | P::Asset(_) | P::Index(_) => ("ObjectProperty", Vec::new()),
        P::Struct(name, _) => ("StructProperty", vec![name]),
        P::Array(elements) => ("ArrayProperty", vec![elements.first().map_or("ObjectProperty", |first| kind(first).0)]),
        P::Map(pairs) => ("MapProperty", vec![kind(&pairs[0].0).0, kind(&pairs[0].1).0]),
    }
}
