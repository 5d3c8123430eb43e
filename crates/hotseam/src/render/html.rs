//! The page: one file with its script, its style and its data.
//!
//! The data is packed and in base64, so no name from an input is ever part of the markup.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::graph;
use crate::analysis::page::Page;

/// Built from `web/` by `npm run build`.
const SCRIPT: &str = include_str!("../../assets/page.js");
const STYLE: &str = include_str!("../../assets/page.css");
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

#[derive(Serialize)]
struct WithPicture<'a> {
    #[serde(flatten)]
    page: &'a Page<'a>,
    graph_svg: Option<String>,
}

pub fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">"
    )?;
    writeln!(
        out,
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<title>hotseam</title>\n<link rel=\"icon\" href=\"data:,\">"
    )?;
    writeln!(
        out,
        "<style>{STYLE}</style>\n<div id=\"app\"><noscript>This report needs JavaScript.</noscript></div>"
    )?;
    write_block(
        out,
        "data",
        &serde_json::to_vec(&WithPicture { page, graph_svg: page.graph.as_ref().map(graph::svg) })?,
    )?;
    write_block(
        out,
        "scopes",
        &Vec::from_iter(page.scopes.iter().flatten().flat_map(|number| number.to_le_bytes())),
    )?;
    writeln!(out, "<script>{SCRIPT}</script>\n</html>")
}

fn write_block(out: &mut dyn Write, id: &str, bytes: &[u8]) -> io::Result<()> {
    write!(out, "<script type=\"application/octet-stream\" id=\"{id}\">")?;
    let mut packer =
        GzEncoder::new(base64::write::EncoderWriter::new(out, &STANDARD), flate2::Compression::default());
    packer.write_all(bytes)?;
    writeln!(packer.finish()?.finish()?, "</script>")
}
