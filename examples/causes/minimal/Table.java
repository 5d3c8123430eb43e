/** slow: += in a loop. fixed: a builder. near: builders and short joins, thirty times as many. */
public class Table {
    static long concatenate(int rows) {
        String table = "";
        for (int row = 0; row < rows; row++) table += "row " + row + " of the table\n";
        return table.hashCode();
    }

    static long build(int rows) {
        StringBuilder table = new StringBuilder();
        for (int row = 0; row < rows; row++) table.append("row " + row + " of the table\n");
        return table.toString().hashCode();
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> concatenate(1300), step -> build(1300), step -> build(40_000));
    }
}
