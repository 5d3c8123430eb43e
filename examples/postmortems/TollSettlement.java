// Reads a day's toll passages with Commons CSV, prices them and bills each vehicle up to a daily cap. The fault:
// it collects the passages one by one in a CopyOnWriteArrayList, which copies its whole array on every add.
import java.io.*;
import java.nio.file.*;
import java.time.LocalTime;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.csv.*;

public class TollSettlement {
    static final int PASSAGES = 105_000, DAILY_CAP = 2500;

    record Passage(String plate, int gantry, LocalTime time, int cents) {}

    private final List<Passage> accepted;
    private int rejected;

    TollSettlement(boolean slow) {
        accepted = slow ? new CopyOnWriteArrayList<>() : Collections.synchronizedList(new ArrayList<>());
    }

    static void download(Path file) throws IOException {
        Random random = new Random(17);
        try (CSVPrinter out = new CSVPrinter(Files.newBufferedWriter(file), CSVFormat.DEFAULT)) {
            out.printRecord("plate", "gantry", "time", "axles", "confidence");
            for (int i = 0; i < PASSAGES; i++) {
                out.printRecord("KX-" + random.nextInt(30_000), random.nextInt(40),
                        LocalTime.ofSecondOfDay(86_400L * i / PASSAGES), 2 + random.nextInt(4), random.nextInt(100));
            }
        }
    }

    static Passage price(CSVRecord row) {
        LocalTime time = LocalTime.parse(row.get("time"));
        int gantry = Integer.parseInt(row.get("gantry"));
        int cents = (60 + 5 * (gantry % 9)) * Integer.parseInt(row.get("axles"));
        boolean peak = time.getHour() >= 7 && time.getHour() < 10 || time.getHour() >= 16 && time.getHour() < 19;
        return new Passage(row.get("plate"), gantry, time, peak ? cents * 3 / 2 : cents);
    }

    void accept(CSVRecord row) {
        if (Integer.parseInt(row.get("confidence")) < 3) rejected++;
        else accepted.add(price(row));
    }

    void read(Path file) throws IOException {
        CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().setSkipHeaderRecord(true).build();
        try (CSVParser rows = format.parse(Files.newBufferedReader(file))) {
            for (CSVRecord row : rows) accept(row);
        }
    }

    Map<String, Integer> bills() {
        Map<String, Integer> bills = new TreeMap<>();
        accepted.forEach(p -> bills.merge(p.plate(), p.cents(), (a, b) -> Math.min(DAILY_CAP, a + b)));
        return bills;
    }

    public static void main(String[] args) throws IOException {
        TollSettlement day = new TollSettlement(args[0].equals("slow"));
        Path file = Files.createTempFile("passages", ".csv");
        try {
            download(file);
            day.read(file);
        } finally {
            Files.delete(file);
        }
        System.out.println("checksum " + day.rejected + " " + day.bills().toString().hashCode());
    }
}
