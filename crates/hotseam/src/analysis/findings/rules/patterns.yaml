# Rules that are only patterns of frames and a text. docs/architecture.md explains the keys.
- kind: regex-recompiled
  frames: [java.util.regex.Pattern.<init>, java.util.regex.Pattern.compile]
  unless: ["*.<clinit>"]
  title: compiles a regular expression on each call
  advice: Compile the pattern once, into a static final Pattern, and use its matcher. String.matches, split and replaceAll compile it each time.
