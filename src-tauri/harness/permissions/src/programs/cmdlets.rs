//! PowerShell's common cmdlets, under all of their names.

use super::{Access, Kind, Selection, Usage};
use crate::shell::Word;

#[derive(Clone, Copy, PartialEq)]
enum Does {
    Nothing,
    Name,
    Read,
    Write,
    Transfer,
}

/// The full name comes first.
const CMDLETS: &[(&[&str], Does)] = &[
    (&["Get-Location", "pwd", "gl"], Does::Nothing),
    (&["Write-Output", "echo", "write"], Does::Nothing),
    (&["Write-Host"], Does::Nothing),
    (&["Select-Object", "select"], Does::Nothing),
    (&["Sort-Object", "sort"], Does::Nothing),
    (&["Measure-Object", "measure"], Does::Nothing),
    (&["Format-Table", "ft"], Does::Nothing),
    (&["Out-String"], Does::Nothing),
    (&["Out-Null"], Does::Nothing),
    (&["Start-Sleep", "sleep"], Does::Nothing),
    (&["Set-Location", "cd", "chdir", "sl"], Does::Name),
    (&["Push-Location", "pushd"], Does::Name),
    (&["Get-ChildItem", "ls", "dir", "gci"], Does::Name),
    (&["Test-Path"], Does::Name),
    (&["Get-Content", "cat", "gc", "type"], Does::Read),
    (&["Select-String", "sls"], Does::Read),
    (&["Remove-Item", "rm", "del", "erase", "rd", "ri", "rmdir"], Does::Write),
    (&["New-Item", "ni", "mkdir", "md"], Does::Write),
    (&["Set-Content", "sc"], Does::Write),
    (&["Add-Content", "ac"], Does::Write),
    (&["Clear-Content", "clc"], Does::Write),
    (&["Out-File"], Does::Write),
    (&["Tee-Object", "tee"], Does::Write),
    (&["Copy-Item", "cp", "copy", "cpi"], Does::Transfer),
    (&["Move-Item", "mv", "move", "mi"], Does::Transfer),
    (&["Rename-Item", "ren", "rni"], Does::Transfer),
];

/// None if `name` is not a cmdlet that is known here.
#[cfg(any(windows, test))]
pub(crate) fn names(name: &str) -> &'static [&'static str] {
    find(name).map_or(&[], |(names, _)| names)
}

fn find(name: &str) -> Option<&'static (&'static [&'static str], Does)> {
    CMDLETS.iter().find(|(names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)))
}

/// Returns whether the program is one of these.
pub(super) fn describe(usage: &mut Usage, program: &Word, words: &[Word]) -> bool {
    let Some(&(names, does)) = find(&program.text) else { return false };
    // A parameter's name may be cut short, and its value may follow a colon.
    let is = |word: &Word, name: &str| {
        word.text.len() > 1 && name.starts_with(word.text.to_lowercase().split(':').next().unwrap_or_default())
    };
    let recurses = words.iter().any(|word| is(word, "-recurse") || is(word, "-depth"));
    let is_text = |index: usize| {
        index > 0 && (is(&words[index - 1], "-value") || words[index - 1].text.eq_ignore_ascii_case("-pattern"))
    };
    let path = |word: &Word| match word.text.strip_prefix('-') {
        Some(parameter) => parameter.split_once(':').map(|(_, value)| word.with(value.replace('\\', "/"))),
        None => Some(word.with(word.text.replace('\\', "/"))),
    };
    let paths: Vec<_> =
        words.iter().enumerate().filter(|(index, _)| !is_text(*index)).filter_map(|(_, word)| path(word)).collect();
    let paths: Vec<_> = paths.iter().collect();
    let all = Selection::default;
    match does {
        Does::Nothing => {}
        Does::Name if recurses => usage.add_or_here(&paths, program, &Access::ListTree(all())),
        Does::Name => usage.add(paths, &Access::Name),
        Does::Read => usage.add(paths, &Access::Read),
        Does::Write if recurses => usage.add(paths, &Access::WriteTree(all())),
        Does::Write => usage.add(paths, &Access::Write),
        Does::Transfer => {
            usage.add(paths.iter().copied(), &Access::ReadTree(all()));
            usage.add(
                paths
                    .into_iter()
                    .skip(usize::from(names[0] == "Copy-Item" && !words.iter().any(|word| is(word, "-destination")))),
                &Access::WriteTree(all()),
            );
        }
    }
    if !matches!(does, Does::Write | Does::Transfer) {
        usage.kind = Kind::Reads;
    }
    true
}
