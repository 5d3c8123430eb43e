//! Puts a version 4 database together, in the shape that hpcviewer shows.

use super::binary::DbFile;
use super::meta_db::{self, Contexts, Statistic};
use super::profile_db::{self, Profile};
use super::taxonomy::Taxonomy;
use super::{Database, META, member, trace_db};
use crate::formats::{Error, Problem};
use crate::model::{Combine, Map, Run, ScopeKind, Scopes, Set, Values};

const YAML: &str = "metrics/default.yaml";
const TRACE: &str = "trace.db";
/// Past this, a report does not compare the threads.
const MOST_BYTES_FOR_A_REPORT: u64 = 256 << 20;

pub fn read(database: &Database, run: &mut Run) -> Result<Scopes, Error> {
    let (statistics, contexts, id_names) = database.read(META, |path| {
        let file = DbFile::loaded(path, database.disk)?.checked(b"meta", b"_meta.db")?;
        Ok((
            meta_db::statistics(&file)?,
            meta_db::contexts(&file, &mut run.symbols)?,
            meta_db::id_names(&file)?,
        ))
    })?;
    let taxonomy = database.read(YAML, |path| {
        let yaml = database.disk.source(path)?.into_text()?.read_whole()?;
        Taxonomy::from_yaml(&statistics, &String::from_utf8_lossy(&yaml)).map_err(Problem::Whole)
    });
    let mut taxonomy = taxonomy.unwrap_or_else(|error| {
        run.warn(format!("{error}; the measured metrics are shown, without derived ones"));
        Taxonomy::plain(&statistics)
    });

    let Contexts { scopes, ids, moved_calls } = contexts;
    let (mut scopes, positions) = Scopes::ordered(scopes);
    let by_id: Map<u32, u32> = ids.into_iter().zip(positions.iter().copied()).collect();
    let lines = Lines {
        scopes: &scopes,
        of_call: moved_calls
            .iter()
            .map(|&(call, line)| (positions[call as usize], positions[line as usize]))
            .collect(),
    };
    let columns = std::mem::take(&mut taxonomy.columns);
    let (columns, threads, profiles) = database.read("profile.db", |path| {
        let file = DbFile::open(path, database.disk)?.checked(b"prof", b"_prof.db")?;
        let (summary, mut threads) = profile_db::records(&file)?;
        threads.retain(|_| {
            database.disk.needs.threads
                || database.disk.needs.runtime && file.size() <= MOST_BYTES_FOR_A_REPORT
        });
        let summary = profile_db::values(&file, summary, &by_id)?;
        check_match(&summary, &statistics, &scopes)?;
        let mut columns = columns;
        // Any number of columns can hold one statistic.
        let counted = |values: Values| {
            file.spend((size_of::<Values>() + size_of_val(values.entries())) as u64).map(|()| values)
        };
        for (column, statistic) in
            columns.iter_mut().filter_map(|(column, held)| Some((column, &statistics[(*held)?])))
        {
            let own = taxonomy.exclusive_side(statistic).map(|index| statistics[index].id);
            column.values = counted(lines.values(&summary, statistic, statistic.id, own))?;
        }
        for &record in &threads {
            let profile = profile_db::values(&file, record, &by_id)?;
            for (column, statistic) in
                columns.iter_mut().filter_map(|(column, held)| Some((column, &statistics[(*held)?])))
            {
                let Some(id) = statistic.thread_id.filter(|_| statistic.is_plain_sum()) else { continue };
                column.by_thread.push(counted(lines.values(&profile, statistic, id, None))?);
            }
        }
        let names: Result<Vec<_>, _> =
            threads.iter().map(|&record| profile_db::thread_name(&file, record, &id_names)).collect();
        Ok((columns, names?, file))
    })?;
    (scopes.columns, scopes.threads) = (columns.into_iter().map(|(column, _)| column).collect(), threads);

    let mut keep: Vec<bool> = scopes.all().iter().map(|scope| scope.kind != ScopeKind::Line).collect();
    scopes
        .columns
        .iter()
        .flat_map(|column| column.values.entries())
        .for_each(|&(scope, _)| keep[scope as usize] = true);
    if database.disk.needs.timeline && member(database.folder, TRACE).is_some() {
        let read = |path: &_| {
            let records = Vec::from_iter(profile_db::all_records(&profiles)?);
            let name_of = |number: usize| {
                let record = records
                    .get(number)
                    .ok_or(Problem::Whole("it names a thread that profile.db lacks".into()))?;
                profile_db::thread_name(&profiles, *record, &id_names)
            };
            trace_db::read(DbFile::open(path, database.disk)?, &by_id, name_of, run)
        };
        let mut traces = database.read(TRACE, read).unwrap_or_else(|error| {
            run.warn(format!("{error}; the trace is left out"));
            Vec::new()
        });
        let kept = |scope: u32| Some(if keep[scope as usize] { scope } else { scopes.at(scope).parent });
        traces.iter_mut().for_each(|trace| trace.move_scopes(kept));
        scopes.traces = traces;
    }
    Ok(scopes.retain(|scope| keep[scope as usize]))
}

/// The two files have no common id, but the total must be that of the entries which `meta.db` names.
fn check_match(summary: &Profile, statistics: &[Statistic], scopes: &Scopes) -> Result<(), Problem> {
    let declared: Set<u16> = statistics.iter().map(|statistic| statistic.id).collect();
    let adds_up = |statistic: &Statistic| {
        let values = Values::collect(summary.get(&statistic.id).cloned().unwrap_or_default(), Combine::Sum);
        let below: f64 = scopes.children(0).map(|entry| values.get(entry)).sum();
        (below - values.get(0)).abs() <= 1e-6 * below.abs()
    };
    let mut totals =
        statistics.iter().filter(|statistic| statistic.is_plain_sum() && statistic.scope == "execution");
    if summary.keys().all(|id| declared.contains(id)) && totals.all(adds_up) {
        return Ok(());
    }
    Err(Problem::Whole(
        "its values do not match meta.db; the two are from different databases, or one is damaged".into(),
    ))
}

/// In the file a line's inclusive value holds its calls. They are rows of their own here, so they are taken out.
struct Lines<'s> {
    scopes: &'s Scopes,
    of_call: Map<u32, u32>,
}

impl Lines<'_> {
    fn values(&self, profile: &Profile, statistic: &Statistic, id: u16, exclusive_id: Option<u16>) -> Values {
        let stored = |id| profile.get(&id).into_iter().flatten().copied();
        let is_line = |scope| self.scopes.at(scope).kind == ScopeKind::Line;
        let mut entries: Vec<_> = stored(id).collect();
        if statistic.scope == "execution" && statistic.is_plain_sum() {
            let mut in_calls: Map<u32, f64> = Map::default();
            for (line, value) in
                entries.iter().filter_map(|(call, value)| Some((*self.of_call.get(call)?, value)))
            {
                *in_calls.entry(line).or_default() += value;
            }
            let own: Map<u32, f64> = exclusive_id
                .into_iter()
                .flat_map(stored)
                .filter(|(scope, _)| in_calls.contains_key(scope))
                .collect();
            for (line, value) in &mut entries {
                let Some(&calls) = in_calls.get(line) else { continue };
                // A rest this small is rounding, unless the line's exclusive value confirms it.
                let is_real = *value - calls > *value * f64::from(f32::EPSILON) / 2.0;
                *value = if is_real { *value - calls } else { own.get(line).copied().unwrap_or(0.0) };
            }
        } else if statistic.scope == "execution" {
            // A minimum or a sum of squares cannot be subtracted from.
            entries.retain(|&(scope, _)| !is_line(scope));
            entries.extend(exclusive_id.into_iter().flat_map(stored).filter(|&(scope, _)| is_line(scope)));
        }
        Values::collect(entries, statistic.combine)
    }
}
