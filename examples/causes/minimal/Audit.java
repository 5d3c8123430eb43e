import java.util.logging.*;

/** slow: logs each item to a file. fixed: at a level that is off. near: also one line for a hundred batches. */
public class Audit {
    static final Logger LOG = Logger.getLogger("audit");

    static long process(Level level, int count) {
        for (int item = 0; item < count; item++) LOG.log(level, "processed an item");
        return count;
    }

    public static void main(String[] args) throws Exception {
        FileHandler file = new FileHandler("audit.log", 1 << 20, 1);
        file.setFormatter(new SimpleFormatter());
        LOG.setUseParentHandlers(false);
        LOG.addHandler(file);
        Job.run(args, step -> process(Level.INFO, 150), step -> process(Level.FINE, 150),
            step -> process(Level.FINE, 5000) + process(Level.INFO, step % 100 == 0 ? 1 : 0));
    }
}
