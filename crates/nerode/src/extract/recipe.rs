//! The default extraction: discover, learn, shrink, choose, certify.

use nerode_core::random::{self, Rng, RngExt};
use nerode_core::{Dfa, Stop, WordBatch};
use nerode_identify::{Fit, Shrinker};
use nerode_learn::{Balanced, Domain, Explorer, Found, Labelled, discover, without_unspecified};

use super::training::Training;
use super::{Job, Outcome, certify, choose};
use crate::Result;

pub(super) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
fn trace(t: std::time::Instant, job: &Job<'_>, what: String) {
    if knob("TRACE", 0.0) > 0.0 {
        eprintln!("[{:.3}s {}q] {what}", t.elapsed().as_secs_f64(), job.oracle.queries());
    }
}

const MAX_USER_WORDS: u64 = 50_000;
const LEARNING_QUERIES: u64 = 1_000_000;

pub(super) fn run(job: &mut Job<'_>) -> Result<Outcome> {
    let t = std::time::Instant::now();
    let rng = &mut random::stream(job.options.run.seed, "extract");
    let mut training = Training::default();
    if let Some(words) = &job.words {
        training.user =
            job.oracle.with_share(0.3, MAX_USER_WORDS, |o| Labelled::ask_some(o, words.seen.clone()))?;
    }
    let found = find_both_classes(job, rng)?;
    trace(t, job, format!("found {} {}", found.class(false).len(), found.class(true).len()));
    let domain = job.domain.clone();
    let options = job.options;

    let before_learning = job.oracle.history().1.len();
    let mut explorer = Explorer::new(&job.oracle, &domain, &found, rng);
    explorer.consider(&training.user);
    let wanted = options.max_states.unwrap_or(32);
    let most = Shrinker::max_states(domain.symbols).min(3000);
    let mut cap = ((wanted as f64 * knob("CAPX", 3.0)) as usize).max(knob("CAP", 100.0) as usize).min(most);
    let (mut stopped, mut hypothesis);
    loop {
        stopped = job.oracle.with_share(0.65, LEARNING_QUERIES, |o| explorer.learn(o, cap, rng))?;
        let pilot = Balanced::new(&domain, &found, explorer.hypothesis(), rng).draw(rng, 1000);
        let mut pilot = ask(job, 0.1, pilot)?;
        pilot.extend(training.user.iter().take(3000));
        hypothesis = without_unspecified(explorer.best_on(&pilot), &job.oracle);
        trace(
            t,
            job,
            format!(
                "learned {} {stopped:?} best {} err {} last {}",
                explorer.hypothesis().states(),
                hypothesis.states(),
                pilot.error(&hypothesis),
                pilot.error(explorer.hypothesis())
            ),
        );
        if stopped != Stop::MaxStates || cap == most || pilot.error(&hypothesis) < knob("GOOD", 0.15) {
            break;
        }
        cap = most.min(cap * 2);
    }
    let asked = Labelled::history(&job.oracle, before_learning).filter(|(word, _)| domain.contains(word));
    let chance = (3000.0 / (job.oracle.history().1.len() - before_learning) as f64).min(1.0);
    training.evidence = asked.filter(|_| rng.random_bool(chance)).collect();
    training.evidence.extend(ask(job, 0.3, domain.covering(rng, &hypothesis))?.iter());

    let mut balanced = Balanced::new(&domain, &found, &hypothesis, rng);
    balanced.calibrate(&ask(job, 0.05, balanced.draw(rng, 500))?);
    let exact = stopped == Stop::Converged;
    let size = if exact {
        6000
    } else {
        (knob("N", 500.0) as usize * wanted.min(hypothesis.states()).max(32)).min(500_000)
    };
    if let Some(words) = &job.words {
        training.variants = ask(job, 0.4, words.variants(&domain, rng, size))?;
    }
    let size = if job.words.is_some() { (size / 4).min(20_000) } else { size };
    training.balanced = ask(job, 0.6, balanced.draw(rng, size))?;
    training.uniform = ask(job, 0.3, domain.uniform(rng, size / 8))?;
    trace(t, job, format!("sampled acc {}", training.balanced.accepted_share()));

    let budget = job.oracle.budget().clone();
    let mut frontier: Vec<Fit> = Vec::new();
    let mut starts = vec![hypothesis];
    if explorer.hypothesis().states() > starts[0].states() + 1 {
        starts.push(explorer.hypothesis().clone());
    }
    for round in 0..knob("ROUNDS", 5.0) as usize {
        let mut shrinker = Shrinker::new(&training.sample(), domain.symbols);
        frontier.iter().for_each(|fit| shrinker.offer(&fit.dfa));
        let mut outcome = starts.iter().try_for_each(|dfa| shrinker.shrink(dfa, 1, &budget));
        let pick = choose::candidates(&shrinker.frontier(), &training, options)[0].clone();
        trace(t, job, format!("shrunk {} {} work {}", pick.dfa.states(), pick.error, shrinker.work()));
        if pick.error > 0.0 {
            let states = if options.epsilon.is_none() {
                options.max_states.unwrap_or(pick.dfa.states())
            } else {
                pick.dfa.states()
            };
            let work = knob("WORK", 0.5) * 1e9 / (1 + round) as f64;
            let sizes = if states > 64 {
                states..=states
            } else {
                (states / 3).max(2).min(states)
                    ..=(states + states / 4 + 2).min(options.max_states.unwrap_or(usize::MAX))
            };
            outcome = outcome.and_then(|()| shrinker.regrow(sizes, work as u64, rng, &budget));
        }
        frontier = shrinker.frontier();
        let pick = choose::candidates(&frontier, &training, options)[0];
        let walks = domain.walker(&pick.dfa).map(|walker| walker.walks(rng, 2000)).unwrap_or_default();
        let claims = ask(job, 0.4, walks)?;
        trace(
            t,
            job,
            format!("regrown {} {} claims {}", pick.dfa.states(), pick.error, claims.error(&pick.dfa)),
        );
        if let Err(stop) = outcome {
            stopped = stop;
            break;
        }
        if claims.error(&pick.dfa) <= 2.0 * pick.error + 0.002 {
            break;
        }
        training.claims.extend(claims.iter());
        starts = vec![frontier.last().expect("one state").dfa.clone(), pick.dfa.clone()];
    }
    let candidates = choose::candidates(&frontier, &training, options);
    let candidates: Vec<Dfa> = candidates.into_iter().map(|fit| fit.dfa.clone()).collect();
    let certified = certify::certify(job, candidates, Some(&balanced))?;
    trace(t, job, "certified".into());
    Ok(Outcome { certified, stopped, frontier, hypotheses: None, only_class: found.only_class() })
}

/// Asks about as many of `words` as a `share` of the budget allows.
fn ask(job: &mut Job<'_>, share: f64, words: WordBatch) -> Result<Labelled> {
    Ok(job.oracle.with_share(share, u64::MAX, |oracle| Labelled::ask_some(oracle, words))?)
}

/// Where one class is missing and the user set no length, longer words are tried, and kept if they help.
fn find_both_classes(job: &mut Job<'_>, rng: &mut Rng) -> Result<Found> {
    let share = if job.words.is_some() { 0.15 } else { 0.35 };
    let found = discover(&mut job.oracle, &job.domain, share, rng)?;
    let longest = (4 * job.domain.longest()).min(*job.oracle.lengths().end());
    if found.only_class().is_none()
        || job.options.questions.max_length.is_some()
        || longest == job.domain.longest()
    {
        return Ok(found);
    }
    let longer = Domain::new(job.domain.symbols, *job.domain.lengths.start()..=longest);
    let found_longer = discover(&mut job.oracle, &longer, share, rng)?;
    if found_longer.only_class().is_some() {
        return Ok(found);
    }
    job.warnings.push(format!("All {} got one verdict, so the result is about {longer}.", job.domain));
    job.domain = longer;
    Ok(found_longer)
}
