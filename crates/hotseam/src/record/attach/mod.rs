//! Records a running JVM through `jcmd`.
