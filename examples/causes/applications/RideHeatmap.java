// Totals the length of taxi rides by the map cell they start in. slow hashes a cell as row + column, so whole
// diagonals share a bucket; fixed spreads the two coordinates.
import java.util.*;

public class RideHeatmap {
    static boolean slow;

    record Cell(int row, int column) {
        @Override public int hashCode() {
            return slow ? row + column : row * 92_821 + column;
        }

        @Override public boolean equals(Object other) {
            return other instanceof Cell cell && cell.row == row && cell.column == column;
        }
    }

    static final Map<Cell, long[]> totals = new HashMap<>();

    static void addRide(Cell start, long metres) {
        long[] total = totals.get(start);
        if (total == null) totals.put(start, total = new long[1]);
        total[0] += metres;
    }

    static long rideLength(double lat, Random random) {
        double metres = 0;
        for (int leg = 0; leg < 6; leg++) {
            double north = random.nextDouble() * 1e-4, east = random.nextDouble() * 1e-4;
            double h = Math.pow(Math.sin(north / 2), 2) + Math.cos(lat) * Math.cos(lat + north) * Math.pow(Math.sin(east / 2), 2);
            metres += 12_742_000 * Math.asin(Math.sqrt(h));
            lat += north;
        }
        return Math.round(metres);
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(4);
        for (int ride = 0; ride < 1_200_000; ride++) {
            int row = random.nextInt(230), column = random.nextInt(230);
            addRide(new Cell(row, column), rideLength(0.9 + row * 1e-5, random));
        }
        long checksum = 0;
        for (var entry : totals.entrySet()) checksum += (entry.getKey().row + 1) * entry.getValue()[0];
        System.out.println("checksum " + checksum);
    }
}
