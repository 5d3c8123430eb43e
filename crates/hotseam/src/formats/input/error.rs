use std::io;

/// Why an input could not be read. It prints as the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct Error {
    file: String,
    problem: Problem,
}

/// A fault in a file whose name the reader does not know.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("at byte {offset}: {cause}")]
    AtByte { offset: u64, cause: String },
    #[error("{0}")]
    Whole(String),
    /// No format claims the file. In a folder, such a file is passed over.
    #[error("{0}")]
    Foreign(String),
    /// What it holds was read from another file. These are the warnings that say so.
    #[error("{}", .0.join("; "))]
    Repeated(Vec<String>),
}

impl Problem {
    pub fn at_byte(offset: u64, cause: impl Into<String>) -> Self {
        Self::AtByte { offset, cause: cause.into() }
    }

    pub fn in_file(self, file: impl ToString) -> Error {
        Error { file: file.to_string(), problem: self }
    }
}

impl Error {
    pub(in crate::formats) fn file(&self) -> &str {
        &self.file
    }

    pub(in crate::formats) fn into_parts(self) -> (String, String) {
        (self.file, self.problem.to_string())
    }

    /// The warnings, if it is only that the file was given twice.
    pub(in crate::formats) fn repeats(&self) -> Option<&[String]> {
        if let Problem::Repeated(warnings) = &self.problem { Some(warnings) } else { None }
    }

    pub(in crate::formats) fn is_foreign(&self) -> bool {
        matches!(self.problem, Problem::Foreign(_))
    }
}
