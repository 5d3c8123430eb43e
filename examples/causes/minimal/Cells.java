/** slow: tells words from numbers by catching. fixed: tests first. near: catches, but words are rare. */
public class Cells {
    static long sum(int wordEvery, boolean testsFirst) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            String cell = i % wordEvery == 0 ? "none" : "42";
            try {
                if (!testsFirst || Character.isDigit(cell.charAt(0))) sum += Integer.parseInt(cell);
            } catch (NumberFormatException notANumber) {
                // A word counts as zero.
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> sum(2, false), step -> sum(2, true), step -> sum(500, false));
    }
}
