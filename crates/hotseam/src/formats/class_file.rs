//! Method sizes, source files and line tables from class folders and jars.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use cafebabe::attributes::AttributeData;

use crate::model::jit::MethodCode;
use crate::model::{FunctionId, OrderedMap, Run, jvm_names};

const MAX_CLASS_BYTES: u64 = 64 << 20;
/// Spring Boot jars and web archives keep their own classes in a folder.
const ARCHIVE_ROOTS: [&str; 3] = ["", "BOOT-INF/classes/", "WEB-INF/classes/"];

/// The methods still to be found, by the path of their class file.
type Wanted = OrderedMap<String, Vec<FunctionId>>;

/// Looks up the run's methods. As in the JVM, the first entry that has a class wins.
pub fn load(run: &mut Run, class_path: &[PathBuf]) {
    if class_path.is_empty() {
        return;
    }
    let mut wanted = Wanted::default();
    for function in run.symbols.function_ids().filter(|&id| run.symbols.descriptor(id).is_some()) {
        let class = jvm_names::split(run.symbols.name(function)).0;
        // A name from a recording must not lead out of the class folder.
        if !class.starts_with('.') && !class.contains(['/', '\\']) {
            wanted.entry(class.replace('.', "/") + ".class").or_default().push(function);
        }
    }
    for entry in class_path {
        if let Err(error) = load_entry(run, entry, &mut wanted) {
            run.warn(format!("{}: this class path entry cannot be read: {error}", entry.display()));
        }
    }
}

fn load_entry(run: &mut Run, entry: &Path, wanted: &mut Wanted) -> io::Result<()> {
    let mut archive =
        if entry.is_dir() { None } else { Some(zip::ZipArchive::new(BufReader::new(File::open(entry)?))?) };
    wanted.retain(|class_file, methods| {
        let bytes = match &mut archive {
            None => File::open(entry.join(class_file)).ok().map(read_limited),
            Some(archive) => ARCHIVE_ROOTS
                .iter()
                .find_map(|root| archive.by_name(&format!("{root}{class_file}")).ok().map(read_limited)),
        };
        let Some(bytes) = bytes else { return true };
        if let Err(cause) =
            bytes.map_err(|error| error.to_string()).and_then(|bytes| add_class(run, &bytes, methods))
        {
            run.warn(format!("{}: {class_file} cannot be read: {cause}", entry.display()));
        }
        false
    });
    Ok(())
}

fn read_limited(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(MAX_CLASS_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_CLASS_BYTES {
        return Err(io::Error::other(format!(
            "it is over {} MiB, which is the limit",
            MAX_CLASS_BYTES >> 20
        )));
    }
    Ok(bytes)
}

fn add_class(run: &mut Run, bytes: &[u8], wanted: &[FunctionId]) -> Result<(), String> {
    let mut options = cafebabe::ParseOptions::default();
    let class = cafebabe::parse_class_with_options(bytes, options.parse_bytecode(false))
        .map_err(|error| error.to_string())?;
    let source_file = class.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::SourceFile(name) => Some(name.to_string()),
        _ => None,
    });
    for &function in wanted {
        let (name, descriptor) =
            (jvm_names::split(run.symbols.name(function)).1, run.symbols.descriptor(function));
        let method = class
            .methods
            .iter()
            .find(|method| method.name == name && Some(&*method.descriptor.to_string()) == descriptor);
        for attribute in method.iter().flat_map(|method| &method.attributes) {
            let AttributeData::Code(code) = &attribute.data else { continue };
            let lines = code.attributes.iter().flat_map(|attribute| match &attribute.data {
                AttributeData::LineNumberTable(entries) => &entries[..],
                _ => &[],
            });
            let lines = lines.map(|entry| (entry.start_pc, entry.line_number)).collect();
            run.code.insert(
                function,
                MethodCode { bytes: code.code.len() as u32, source_file: source_file.clone(), lines },
            );
        }
    }
    Ok(())
}
