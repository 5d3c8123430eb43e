// Scores card payments against known fraud cases. slow logs every payment at INFO; fixed logs them at FINE,
// behind a level check, and FINE is off.
import java.io.OutputStream;
import java.nio.file.*;
import java.util.*;
import java.util.logging.*;

public class FraudScreen {
    static final Logger LOG = Logger.getLogger("payments");
    static Level detail;

    static double nearestCase(double[] payment, double[][] cases) {
        double nearest = Double.MAX_VALUE;
        for (double[] known : cases) {
            double distance = 0;
            for (int i = 0; i < known.length; i++) distance += (known[i] - payment[i]) * (known[i] - payment[i]);
            if (distance < nearest) nearest = distance;
        }
        return nearest;
    }

    static boolean screen(int id, double[] payment, double[][] cases) {
        double distance = nearestCase(payment, cases);
        if (LOG.isLoggable(detail)) LOG.log(detail, "Screened payment {0}, distance {1}", new Object[] {id, distance});
        return distance < 0.5;
    }

    public static void main(String[] args) throws Exception {
        detail = args[0].equals("slow") ? Level.INFO : Level.FINE;
        Path logFile = Files.createTempFile("payments", ".log");
        try (OutputStream out = Files.newOutputStream(logFile)) {
            Handler handler = new StreamHandler(out, new SimpleFormatter());
            LOG.setUseParentHandlers(false);
            LOG.addHandler(handler);
            SplittableRandom random = new SplittableRandom(10);
            double[][] cases = new double[6500][];
            for (int i = 0; i < cases.length; i++) cases[i] = random.doubles(16).toArray();
            double[] payment = new double[16];
            long checksum = 0;
            for (int id = 0; id < 13_000; id++) {
                for (int i = 0; i < payment.length; i++) payment[i] = random.nextDouble();
                if (screen(id, payment, cases)) checksum += id;
            }
            handler.close();
            System.out.println("checksum " + checksum);
        } finally {
            Files.delete(logFile);
        }
    }
}
