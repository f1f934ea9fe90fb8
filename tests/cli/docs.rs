//! The examples in the README and the docs are true.

use crate::{Folder, with_file};

/// The fenced blocks of one language, in all pages.
fn blocks(language: &str) -> Vec<String> {
    let pages = std::fs::read_dir("docs")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let texts: Vec<_> = pages
        .chain(["README.md".into()])
        .map(|page| std::fs::read_to_string(page).unwrap())
        .collect();
    let blocks = texts
        .iter()
        .flat_map(|text| text.split("```"))
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = blocks.map(str::to_owned).collect();
    assert!(!blocks.is_empty());
    blocks
}

/// An algorithm that begins with the name of its file is there for the commands to use.
fn file_name(source: &str) -> Option<&str> {
    source.lines().next()?.strip_prefix("# ").filter(|name| name.ends_with(".stab"))
}

#[test]
fn algorithms_are_correct() {
    for source in blocks("stab").into_iter().filter(|source| file_name(source).is_none()) {
        let outcome = with_file(&source, "check mine.stab --graph ring:3");
        assert_eq!(outcome.status, 0, "{source}{}{}", outcome.out, outcome.err);
    }
}

/// A line `...` stands for any lines.
#[test]
fn commands_print_what_is_shown() {
    for block in blocks("console") {
        let folder = Folder::new();
        for source in blocks("stab") {
            file_name(&source).map(|name| folder.write(name, &source));
        }
        for (command, shown) in
            block.split("$ restab ").skip(1).filter_map(|part| part.split_once('\n'))
        {
            let outcome = folder.run(command);
            assert_ne!(outcome.status, 2, "{command}: {}", outcome.err);
            let mut printed = outcome.out.lines();
            for line in shown.lines().filter(|line| *line != "...") {
                assert!(
                    printed.any(|found| found == line),
                    "`{command}` lacks\n{line}\nin\n{}",
                    outcome.out
                );
            }
        }
    }
}
