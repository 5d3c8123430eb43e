// Simulates the worst loss of each position and renders a CSV report. slow grows the report with += on a String;
// fixed uses a StringBuilder.
import java.util.*;

public class RiskReport {
    record Row(int position, long value, long worstLoss) {}

    static Row simulate(int position, Random random) {
        long value = 10_000 + random.nextInt(900_000);
        double price = value, lowest = value;
        for (int day = 0; day < 1000; day++) {
            price *= Math.exp(0.01 * random.nextGaussian());
            lowest = Math.min(lowest, price);
        }
        return new Row(position, value, Math.round(value - lowest));
    }

    static String render(List<Row> rows, boolean slow) {
        if (slow) {
            String csv = "";
            for (Row row : rows) csv += "position-" + row.position + "," + row.value + "," + row.worstLoss + "\n";
            return csv;
        }
        StringBuilder csv = new StringBuilder();
        for (Row row : rows) csv.append("position-" + row.position + "," + row.value + "," + row.worstLoss + "\n");
        return csv.toString();
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        List<Row> rows = new ArrayList<>();
        for (int position = 0; position < 22_000; position++) rows.add(simulate(position, random));
        System.out.println("checksum " + render(rows, args[0].equals("slow")).hashCode());
    }
}
