/** slow: a thread for each small task. fixed: runs them itself. near: a thread for each long task. */
public class Tasks {
    static long dispatch(int count, int rounds) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) (threads[i] = new Thread(() -> Job.sink += Job.compute(rounds))).start();
        for (Thread thread : threads) thread.join();
        return count;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> dispatch(20, 100), step -> Job.compute(2000), step -> dispatch(step % 50 == 0 ? 1 : 0, 30_000_000));
    }
}
