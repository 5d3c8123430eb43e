//! The calls to databases, servers and other programs, by request and text, with the user's lines that make them.

use std::num::NonZeroU32;

use super::blame::costliest;
use super::location::location_of;
use crate::model::request_digest::Call;
use crate::model::requests::{CallStack, CallSum, Callee};
use crate::model::{FunctionId, Map, NodeId, OrderedMap, Origin, Process, Run, Set, TextId, jvm_names};

pub type Line = (FunctionId, Option<NonZeroU32>);

pub struct CallsOut<'p> {
    pub callee: Callee,
    /// The name of the requests that made them.
    pub request: Option<TextId>,
    pub count: f64,
    pub ns: f64,
    /// The median, which a cold first call does not move.
    pub usual_ns: f64,
    /// How many requests made any.
    pub requests: usize,
    pub sites: Vec<&'p CallStack>,
    /// The user's innermost frame that is on the way to this text alone, and so not in a helper that others share.
    pub builder: Option<NodeId>,
    /// The user's frame that holds the loop around most of them.
    pub looper: Option<NodeId>,
}

pub fn line_of(run: &Run, node: NodeId) -> Line {
    (run.frame(node).function, run.frame(node).line)
}

fn users_nodes(run: &Run, stack: NodeId) -> impl Iterator<Item = NodeId> {
    run.tree.stack(stack).filter(|&node| run.symbols.origin(run.frame(node).function) == Origin::User)
}

/// The loop can also be in code that the user's calls and that calls back, as `forEach` does.
pub fn looper(run: &Run, site: &CallStack) -> Option<NodeId> {
    let (mut has_passed_users, mut is_looping) = (false, false);
    run.tree.stack(site.stack).find(|&node| {
        let is_users = run.symbols.origin(run.frame(node).function) == Origin::User;
        has_passed_users |= is_users;
        is_looping |= has_passed_users && site.loops.contains(&node);
        is_users && is_looping
    })
}

/// Costliest first.
pub fn calls_out<'p>(run: &Run, process: &'p Process) -> Vec<CallsOut<'p>> {
    let requests = &process.requests;
    let name = |request: Option<u32>| request.map(|one| requests.all[one as usize].name);
    let mut groups = OrderedMap::<_, Vec<_>>::default();
    requests
        .calls
        .iter()
        .for_each(|calls| groups.entry((name(calls.request), calls.callee)).or_default().push(calls));
    let (mut sites, mut callees) = (Map::<_, Vec<_>>::default(), Map::<Line, Set<Callee>>::default());
    for site in &requests.sites {
        sites.entry(site.callee).or_default().push(site);
        users_nodes(run, site.stack)
            .for_each(|node| _ = callees.entry(line_of(run, node)).or_default().insert(site.callee));
    }
    let builder = |site: &CallStack| {
        let is_own = |&node: &NodeId| callees[&line_of(run, node)].len() == 1;
        users_nodes(run, site.stack).find(is_own).or_else(|| users_nodes(run, site.stack).next())
    };
    let describe = |((request, callee), sums): (_, Vec<&CallSum>)| {
        let all = sites.get(&callee).map_or(&[][..], Vec::as_slice);
        let own = Vec::from_iter(all.iter().copied().filter(|site| name(site.request) == request));
        let sites = if own.is_empty() { all.to_vec() } else { own };
        let most_often = |node_of: &dyn Fn(&CallStack) -> Option<NodeId>| {
            let (line, _) = costliest(
                sites.iter().map(|site| (node_of(site).map(|node| line_of(run, node)), site.weight)),
            )?;
            sites.iter().filter_map(|site| node_of(site)).find(|&node| Some(line_of(run, node)) == line)
        };
        let (count, ns) = sums.iter().fold((0.0, 0.0), |(count, ns), one| (count + one.count, ns + one.ns));
        let mut means = Vec::from_iter(
            sums.iter().filter(|one| one.count > 0.0).map(|one| (one.ns / one.count, one.count)),
        );
        means.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut passed = 0.0;
        let middle = means.into_iter().find(|&(_, calls)| {
            passed += calls;
            passed >= count / 2.0
        });
        CallsOut {
            callee,
            request,
            count,
            ns,
            usual_ns: middle.map_or(0.0, |(ns, _)| ns),
            requests: Set::from_iter(sums.iter().filter_map(|one| one.request)).len(),
            builder: most_often(&builder),
            looper: most_often(&|site| looper(run, site)),
            sites,
        }
    };
    let mut all = Vec::from_iter(groups.into_iter().map(describe));
    all.sort_by(|a, b| b.ns.total_cmp(&a.ns));
    all
}

impl CallsOut<'_> {
    /// In each request that made any.
    pub fn per_request(&self) -> Option<f64> {
        self.request.map(|_| self.count / self.requests as f64)
    }

    pub fn listed(&self, run: &Run) -> Call {
        let line = self.builder.map(|node| line_of(run, node));
        Call {
            kind: self.callee.kind.name().into(),
            text: run.symbols.text(self.callee.text).into(),
            count: self.count as u64,
            seconds: self.ns / 1e9,
            method: line
                .map(|(function, _)| jvm_names::without_hidden_suffix(run.symbols.name(function)).into()),
            location: line
                .map(|(function, line)| location_of(run, function, line.map(u32::from)))
                .unwrap_or_default(),
        }
    }
}
