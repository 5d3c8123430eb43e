// Replays a year of kitchen orders in arrival order to estimate waiting times. The fault: the backlog is a fastutil
// array list served from index 0, so every order moves all the others.
import it.unimi.dsi.fastutil.ints.*;
import java.util.*;

public class KitchenOrders {
    static final int ORDERS = 300_000, STATIONS = 6;
    final double[] freeAt = new double[STATIONS];
    final Int2IntOpenHashMap waits = new Int2IntOpenHashMap();

    static double cookingMinutes(int order) {
        double core = 4, oven = 160 + order % 60, minutes = 0;
        while (core < 75) {
            core += (oven - core) * 0.0025 * Math.log1p(core / 10);
            minutes += 0.125;
        }
        return minutes;
    }

    void cook(int order) {
        int station = 0;
        for (int n = 1; n < STATIONS; n++) {
            if (freeAt[n] < freeAt[station]) station = n;
        }
        double arrival = order * 4.0, start = Math.max(arrival, freeAt[station]);
        freeAt[station] = start + cookingMinutes(order);
        waits.addTo((int) (freeAt[station] - arrival), 1);
    }

    void serve(IntArrayList backlog, boolean slow) {
        if (slow) {
            while (!backlog.isEmpty()) cook(backlog.removeInt(0));
        } else {
            for (int n = 0; n < backlog.size(); n++) cook(backlog.getInt(n));
            backlog.clear();
        }
    }

    public static void main(String[] args) {
        Random random = new Random(12);
        IntArrayList backlog = new IntArrayList();
        int order = 0;
        for (int n = 0; n < ORDERS; n++) {
            order += 1 + random.nextInt(2);
            backlog.add(order);
        }
        KitchenOrders kitchen = new KitchenOrders();
        kitchen.serve(backlog, args[0].equals("slow"));
        System.out.println("checksum " + new TreeMap<>(kitchen.waits).toString().hashCode());
    }
}
