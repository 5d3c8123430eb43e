//! Which waits are work. Each run lasts a second, and the sums are in milliseconds.

use crate::analysis::run_builder::RunBuilder;
use crate::model::State::{
    self, CpuQueue, File, Gc, Idle, Lock, Native, Pool, Running, Sleep, Socket, Unknown,
};
use crate::model::{MILLISECOND, Task, Usage, measures};

const TASK: &str = "java.util.concurrent.ThreadPoolExecutor.runWorker";
const TAKE: &str = "java.util.concurrent.ArrayBlockingQueue.take;java.util.concurrent.locks.LockSupport.park";
const READ: &str = "sun.nio.ch.NioSocketImpl.read;sun.nio.ch.Net.poll";

fn states(build: impl FnOnce(&mut RunBuilder)) -> Vec<(State, i64)> {
    let mut builder = RunBuilder::lasting(1000);
    build(&mut builder);
    let run = super::with_account(builder.finish());
    let slices = run.processes[0].working_time();
    let ms = |state| {
        slices.iter().filter(|slice| slice.state == state).map(|slice| slice.value as i64).sum::<i64>()
            / MILLISECOND
    };
    State::WORKING.into_iter().map(|state| (state, ms(state))).filter(|&(_, ms)| ms > 0).collect()
}

#[track_caller]
fn assert_states(expected: &[(State, i64)], build: impl FnOnce(&mut RunBuilder)) {
    let mut expected = expected.to_vec();
    expected.sort_by_key(|&(state, _)| state as usize);
    assert_eq!(states(build), expected);
}

fn works(run: &mut RunBuilder) -> &mut RunBuilder {
    run.seen(Running, "App.main;App.work", 0..1000).on("other")
}

#[test]
fn one_thread_has_each_moment_in_one_state() {
    assert_states(&[(Running, 100), (Native, 200), (File, 300), (Socket, 150), (Sleep, 250)], |run| {
        run.seen(Running, "App.main", 0..100)
            .seen(Native, "App.main;java.util.zip.Deflater.deflateBytes", 100..300)
            .seen(Native, "App.main;java.io.FileOutputStream.writeBytes", 300..600)
            .seen(Native, &format!("App.main;{READ}"), 600..750)
            .seen(Sleep, "App.main;java.lang.Thread.sleep", 750..1000);
    });
}

#[test]
fn a_pause_is_taken_from_the_thread_that_it_stopped() {
    assert_states(&[(Running, 700), (Gc, 300)], |run| _ = works(run).gc_pause(200..500));
}

#[test]
fn threads_that_end_before_their_counters_are_read_share_the_cores() {
    let eight_threads = |on_core_ns| {
        states(|run| {
            run.process.cores = Some(2);
            let usage = vec![Usage { end: 1000 * MILLISECOND, on_core_ns, ..Usage::default() }];
            (90..98).for_each(|id| {
                _ = run.process.tasks.insert(id, Task { name: String::new(), usage: usage.clone() })
            });
            (0..8).for_each(|_| _ = works(run));
        })
    };
    // Around the first and the last 100 ms, six threads run on average and not eight.
    assert_eq!(eight_threads(0), [(Running, 1600 + 533), (CpuQueue, 4800 + 1066)]);
    assert_eq!(eight_threads(1000 * MILLISECOND), [(Running, 8000)]);
}

#[test]
fn what_jfr_missed_of_other_threads_is_not_laid_to_one_that_it_always_saw() {
    for others in [8, 80] {
        let mut run = RunBuilder::lasting(1000);
        let second = 1000 * MILLISECOND;
        let usage = vec![Usage { end: second, on_core_ns: second, queued_ns: second, ..Usage::default() }];
        run.process.tasks.insert(0, Task { name: String::new(), usage });
        run.seen(Running, "App.main", 0..1000).samples("App.main", 0..1000);
        (0..others).for_each(|_| _ = run.on("other").seen(Running, "App.wake", 0..100));

        let run = super::with_account(run.finish());
        let of_main = run.processes[0].working_time().iter().filter(|slice| slice.thread == 0);
        let ms = of_main.map(|slice| slice.value).sum::<f64>() / MILLISECOND as f64;
        assert_eq!(ms.round(), 1000.0, "beside {others}");
    }
}

#[test]
fn a_librarys_task_that_waits_for_a_pipe_is_idle() {
    let reading = |owner: &str, has_ended: bool| {
        let (task, read) = (format!("{TASK};{owner}.run"), "java.io.FileInputStream.readBytes");
        states(|run| {
            run.process.tasks.insert(90, Task { name: String::new(), usage: Vec::new() });
            let stack = format!("{task};{read}");
            run.on("pump").seen(Running, &task, 0..100).seen(Native, &stack, 100..1000);
            if has_ended {
                run.wait(measures::FILE_READ, &stack, 100..1000);
            }
        })
    };
    for has_ended in [true, false] {
        assert_eq!(reading("org.gradle.Pump", has_ended), [(Running, 100)]);
        assert_eq!(reading("App", has_ended), [(Running, 100), (File, 900)]);
    }
}

#[test]
fn waiting_for_work_is_not_working_time() {
    let idle = [
        (Idle, format!("{TASK};java.util.concurrent.ThreadPoolExecutor.getTask;{TAKE}")),
        (Lock, format!("{TASK};java.util.concurrent.ThreadPoolExecutor.processWorkerExit")),
        (Idle, format!("App.consume;{TAKE}")),
        (Native, "App.serve;java.net.ServerSocket.accept;sun.nio.ch.Net.accept".into()),
        (Native, format!("App.serve;{READ}")),
        (Native, "App.listen;sun.nio.ch.EPoll.wait".into()),
        (Sleep, "App.heartbeat;java.lang.Thread.sleep".into()),
        (Sleep, "sun.net.www.http.KeepAliveCache.run;java.lang.Thread.sleep".into()),
        (Idle, "App.join;java.lang.Object.wait".into()),
    ];
    for (state, stack) in idle {
        assert_eq!(states(|run| _ = works(run).seen(state, &stack, 0..1000)), [(Running, 1000)], "{stack}");
    }
}

#[test]
fn a_child_and_its_output_are_idle_waits_while_the_program_works() {
    const PUMP: &str = "App.pump;java.io.FileInputStream.readBytes";
    let launcher = |run: &mut RunBuilder| {
        run.on("pump").seen(Native, PUMP, 0..990).wait(measures::FILE_READ, PUMP, 0..990);
        run.seen(Idle, "App.pump;java.lang.Object.wait", 990..1000);
        run.on("launcher").seen(
            Idle,
            "App.launch;java.lang.ProcessImpl.waitFor;java.lang.Object.wait",
            0..1000,
        );
    };
    assert_states(&[(Unknown, 1000)], launcher);
    assert_states(&[(Running, 1000)], |run| launcher(works(run)));
}

#[test]
fn opening_a_server_socket_is_no_wait_for_a_connection() {
    let opens = "App.main;sun.nio.ch.ServerSocketChannelImpl.<init>;sun.nio.ch.Net.socket0";
    assert_states(&[(Socket, 1000)], |run| _ = run.seen(Native, opens, 0..1000));
}

#[test]
fn a_lock_is_idle_if_its_holder_waits_for_a_job() {
    let locked = |run: &mut RunBuilder| _ = works(run).seen(Lock, "App.next", 0..1000);
    assert_states(&[(Running, 1000), (Lock, 1000)], locked);
    assert_states(&[(Running, 1000)], |run| {
        locked(run);
        run.on("holder").seen(Idle, &format!("App.next;{TAKE}"), 0..1000);
    });
}

#[test]
fn a_queue_is_a_pool_if_its_takers_fill_it_themselves() {
    let taking_turns = |run: &mut RunBuilder| {
        for (waits, holds) in [(0..500, 500..1000), (500..1000, 0..500)] {
            run.on("worker").seen(Idle, &format!("App.job;App.get;{TAKE}"), waits).seen(
                Running,
                "App.job;App.use",
                holds,
            );
        }
    };
    assert_states(&[(Running, 1000), (Pool, 1000)], taking_turns);
    assert_states(&[(Running, 2000)], |run| taking_turns(works(run)));
}

#[test]
fn a_call_to_a_server_in_the_same_jvm_counts_once() {
    assert_states(&[(Running, 600), (Socket, 400)], |run| {
        run.seen(Native, &format!("App.main;{READ}"), 0..1000);
        run.on("server").seen(Running, "org.eclipse.jetty.server.Server.handle;App.answer", 0..600);
    });
}

#[test]
fn a_server_that_only_sleeps_and_sends_leaves_the_wait_with_its_client() {
    assert_states(&[(Socket, 800 + 200)], |run| {
        run.seen(Native, &format!("App.main;{READ}"), 0..1000);
        run.on("server")
            .seen(Native, "App.serve;java.net.ServerSocket.accept;sun.nio.ch.Net.accept", 0..1)
            .seen(Sleep, "App.serve;java.lang.Thread.sleep", 1..800)
            .seen(Native, "App.serve;java.net.Socket$SocketOutputStream.write", 800..1000);
    });
}

#[test]
fn what_a_recording_does_not_cover_is_unknown() {
    assert_states(&[(Running, 205 + 305), (Lock, 300), (Unknown, 95)], |run| {
        // A sample reaches back one and a half periods: from 85 to 290, and from 685 to 990.
        run.samples("App.main", 100..300)
            .wait(measures::LOCK, "App.main", 290..590)
            .samples("App.main", 700..1000);
    });
}
