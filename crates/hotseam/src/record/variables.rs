//! The environment variables from which a JVM takes options.

/// Every JVM reads it, however it was started.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// Read by the `java` launcher from JDK 9 on, and so never by JDK 8.
pub const LAUNCHER_OPTIONS: &str = "JDK_JAVA_OPTIONS";
/// The one variable whose options outrank a JVM's command line.
pub const OVERRIDING_OPTIONS: &str = "_JAVA_OPTIONS";
pub const OPTION_VARIABLES: [&str; 3] = [TOOL_OPTIONS, LAUNCHER_OPTIONS, OVERRIDING_OPTIONS];
