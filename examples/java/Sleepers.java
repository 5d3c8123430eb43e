/** Fills a recording quickly: 300 threads sleep in short turns, while one computes. Argument: SECONDS. */
public class Sleepers {
    public static void main(String[] args) {
        for (int i = 0; i < 300; i++) {
            Thread sleeper = new Thread(() -> { while (true) Bench.pause(11); });
            sleeper.setDaemon(true);
            sleeper.start();
        }
        Ending.spin(Double.parseDouble(args[0]));
        System.out.println("done");
    }
}
