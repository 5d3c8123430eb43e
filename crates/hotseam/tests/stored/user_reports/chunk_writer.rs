//! Writes small JFR chunks.

/// A field is `name:type`, with `*` before a type that is pooled and `[` before that of an array.
const TYPES: [(&str, &str); 9] = [
    ("jdk.types.Symbol", "string:String"),
    ("java.lang.Class", "name:*Symbol"),
    ("jdk.types.Method", "type:*Class name:*Symbol descriptor:*Symbol"),
    ("jdk.types.FrameType", "description:String"),
    ("jdk.types.StackFrame", "method:*Method lineNumber:int bytecodeIndex:int type:*FrameType"),
    ("jdk.types.StackTrace", "truncated:boolean frames:[StackFrame"),
    ("java.lang.Thread", "osThreadId:long javaName:String javaThreadId:long"),
    ("jdk.types.ThreadState", "name:String"),
    ("jdk.ExecutionSample", "startTime:long sampledThread:*Thread stackTrace:*StackTrace state:*ThreadState"),
];
const PRIMITIVES: [&str; 9] =
    ["boolean", "byte", "short", "char", "int", "long", "float", "double", "java.lang.String"];
const HEADER_BYTES: usize = 68;
const SECOND: u64 = 1_000_000_000;

pub fn varints(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut rest in numbers.iter().copied() {
        for _ in 0..8 {
            if rest > 0x7f {
                bytes.push(rest as u8 | 0x80);
                rest >>= 7;
            }
        }
        bytes.push(rest as u8);
    }
    bytes
}

pub fn utf8(text: &str) -> Vec<u8> {
    [varints(&[3, text.len() as u64]), text.into()].concat()
}

/// It lasts ten seconds.
#[derive(Clone)]
pub struct Chunk {
    types: Vec<(&'static str, &'static str)>,
    events: Vec<u8>,
    last_checkpoint: usize,
    /// For the constants that `stack` makes.
    pub next_key: u64,
    pub start_second: u64,
    pub start_ticks: u64,
    pub ticks_per_second: u64,
}

impl Chunk {
    pub fn new() -> Self {
        Self {
            types: PRIMITIVES.map(|name| (name, "")).into_iter().chain(TYPES).collect(),
            events: Vec::new(),
            last_checkpoint: 0,
            next_key: 100,
            start_second: 1_700_000_000,
            start_ticks: 0,
            ticks_per_second: SECOND,
        }
    }

    /// Adds a type, or changes its fields.
    pub fn declare(mut self, name: &'static str, fields: &'static str) -> Self {
        match self.types.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1 = fields,
            None => self.types.push((name, fields)),
        }
        self
    }

    pub fn type_id(&self, simple_name: &str) -> u64 {
        2 + self.types.iter().position(|(name, _)| name.rsplit('.').next() == Some(simple_name)).unwrap()
            as u64
    }

    fn append(mut self, type_id: u64, fields: &[u8]) -> Self {
        // As the JVM does, the size is padded to four bytes.
        let size = 5 + fields.len();
        self.events
            .extend([size | 0x80, size >> 7 | 0x80, size >> 14 | 0x80, size >> 21].map(|byte| byte as u8));
        self.events.extend(varints(&[type_id]));
        self.events.extend(fields);
        self
    }

    pub fn event(self, name: &str, fields: &[u8]) -> Self {
        let type_id = self.type_id(name);
        self.append(type_id, fields)
    }

    /// Each pool is a checkpoint of its own.
    pub fn pool(mut self, name: &str, entries: &[(u64, Vec<u8>)]) -> Self {
        let here = HEADER_BYTES + self.events.len();
        let delta = match std::mem::replace(&mut self.last_checkpoint, here) {
            0 => 0,
            previous => previous.wrapping_sub(here) as u64,
        };
        let mut fields = varints(&[0, 0, delta, 0, 1, self.type_id(name), entries.len() as u64]);
        entries.iter().for_each(|(key, value)| fields.extend([varints(&[*key]), value.clone()].concat()));
        self.append(1, &fields)
    }

    /// `frames` are outermost first, as in `A.main;A.f=Inlined`. A first frame of `…` marks the stack as truncated.
    pub fn stack(mut self, stack_key: u64, frames: &str) -> Self {
        let whole = frames.trim_start_matches("…;");
        let mut stack = varints(&[(whole != frames).into(), whole.split(';').count() as u64]);
        for frame in whole.rsplit(';') {
            let (name, kind) = frame.split_once('=').unwrap_or((frame, "Interpreted"));
            let ((class, method), key) = (name.rsplit_once('.').unwrap(), self.next_key);
            self.next_key += 3;
            self = self
                .pool("Symbol", &[(key, utf8(class)), (key + 1, utf8(method)), (key + 2, utf8("()V"))])
                .pool("Class", &[(key, varints(&[key]))])
                .pool("Method", &[(key, varints(&[key, key + 1, key + 2]))])
                .pool("FrameType", &[(key, utf8(kind))]);
            stack.extend(varints(&[key, 7, 0, key]));
        }
        self.pool("StackTrace", &[(stack_key, stack)])
    }

    pub fn samples(self, count: usize, stack_key: u64) -> Self {
        (0..count).fold(self, |chunk, _| chunk.event("ExecutionSample", &varints(&[0, 1, stack_key, 0])))
    }

    fn metadata(&self) -> Vec<u8> {
        let mut strings = Vec::new();
        let mut element = |name: &str, attributes: &[(&str, &str)], children: usize| {
            let mut index = |text: &str| {
                strings.push(utf8(text));
                strings.len() as u64 - 1
            };
            let mut numbers = vec![index(name), attributes.len() as u64];
            numbers.extend(attributes.iter().flat_map(|&(key, value)| [key, value]).map(index));
            [varints(&numbers), varints(&[children as u64])].concat()
        };
        let mut tree = [element("root", &[], 1), element("metadata", &[], self.types.len())].concat();
        for (id, (name, fields)) in (2..).zip(&self.types) {
            let fields = Vec::from_iter(fields.split(' ').filter_map(|field| field.split_once(':')));
            tree.extend(element("class", &[("id", &format!("{id}")), ("name", name)], fields.len()));
            for (name, kind) in fields {
                let class = self.type_id(kind.trim_start_matches(['*', '['])).to_string();
                let mut attributes = vec![("name", name), ("class", &class)];
                attributes.extend(kind.contains('*').then_some(("constantPool", "true")));
                attributes.extend(kind.contains('[').then_some(("dimension", "1")));
                tree.extend(element("field", &attributes, 0));
            }
        }
        [varints(&[0, 0, 1, strings.len() as u64]), strings.concat(), tree].concat()
    }

    pub fn bytes(self) -> Vec<u8> {
        let (offset, metadata) = (HEADER_BYTES + self.events.len(), self.metadata());
        self.append(0, &metadata).with_header(offset)
    }

    pub fn with_header(self, metadata_offset: usize) -> Vec<u8> {
        let places =
            [HEADER_BYTES + self.events.len(), self.last_checkpoint, metadata_offset].map(|at| at as u64);
        let clock = [self.start_second * SECOND, 10 * SECOND, self.start_ticks, self.ticks_per_second];
        let words = Vec::from_iter(places.into_iter().chain(clock).flat_map(u64::to_be_bytes));
        [&b"FLR\0\0\x02\0\x01"[..], &words, &[0, 0, 0, 1], &self.events].concat()
    }
}
