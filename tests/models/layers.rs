//! The source keeps to the layers of the architecture page, so it has no import circle.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|kind| kind == "rs") && !path.ends_with("tests.rs")).collect()
}

/// A file without its comments, tests and re-exports.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[cfg(test)]").filter(|line| !line.trim().starts_with("//"));
    let statements = Vec::from_iter(lines).join("\n");
    Vec::from_iter(statements.split(';').filter(|statement| !statement.contains("pub use crate::"))).join(";")
}

/// The first name of each path that starts at `crate::`.
fn imports(code: &str) -> Vec<String> {
    let name =
        |path: &str| String::from_iter(path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_'));
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        names.extend((!path.starts_with('{')).then(|| name(path)));
        for (at, symbol) in path.char_indices().take_while(|_| path.starts_with('{')) {
            depth += i32::from(symbol == '{') - i32::from(symbol == '}');
            match (depth, symbol) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.into_iter().filter(|name| !name.is_empty()).collect()
}

#[test]
fn every_module_imports_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Modules")).take_while(|line| line.starts_with('|'));
    let order = Vec::from_iter(rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
    let place = |name: &str| order.iter().position(|known| known.trim_end_matches('/') == name);
    let mut checked = 0;
    for path in sources(&root.join("src")) {
        let module = path.strip_prefix(root.join("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        let Some(module) = Some(module.trim_end_matches(".rs")).filter(|own| !["lib", "bin"].contains(own)) else {
            continue;
        };
        let own = place(module).unwrap_or_else(|| panic!("the architecture page lacks {module}"));
        for import in imports(&code(&path)) {
            assert!(place(&import).is_some_and(|other| other <= own), "{} imports {import}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 500);
}

#[test]
fn fits_and_jobs_name_no_model_but_to_register_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in ["fit", "job"].iter().flat_map(|folder| sources(&source.join(folder))) {
        let code = code(&path);
        let named = ["OptimalSampling", "Addm", "Gaussian", "prior_bias"].into_iter().find(|name| code.contains(name));
        assert!(named.is_none() || path.ends_with("registry.rs"), "{} names {named:?}", path.display());
    }
}
