import java.util.*;

/** slow: a cell's hash is x + y. fixed: it mixes them. near: that map, fifty times as busy. */
public class Grid {
    record Cell(int x, int y, int factor) {
        @Override
        public int hashCode() {
            return x * factor + y;
        }
    }

    static final Map<Cell, Cell> VISITED = new HashMap<>();

    static long visit(int step, int factor, int count) {
        for (int i = 0; i < count; i++) {
            int index = (step * count + i) % 62_500;
            Cell cell = new Cell(index / 250, index % 250, factor);
            VISITED.putIfAbsent(cell, cell);
        }
        return VISITED.size();
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> visit(step, 1, 1500), step -> visit(step, 257, 1500), step -> visit(step, 257, 75_000));
    }
}
