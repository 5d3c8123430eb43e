import java.util.function.IntUnaryOperator;

/** planted: five tiny lambdas pass through the one call site in map(). fixed: each has a loop of its own. */
public class LambdaPipeline {
    static final IntUnaryOperator OFFSET = x -> x + 17, SCALE = x -> x * 5, FOLD = x -> x ^ x >>> 7,
        CLEAR = x -> x & ~64, NEGATE = x -> -x;
    static final IntUnaryOperator[] STAGES = {OFFSET, SCALE, FOLD, CLEAR, NEGATE};
    static final int[] ROW = new int[256];

    public static void main(String[] args) {
        if (Bench.planted(args)) Bench.run(args, LambdaPipeline::shared);
        else Bench.run(args, LambdaPipeline::separate);
    }

    static long shared(long s) {
        for (IntUnaryOperator stage : STAGES) map(stage);
        return s + ROW[0];
    }

    static void map(IntUnaryOperator stage) {
        for (int i = 0; i < ROW.length; i++) ROW[i] = stage.applyAsInt(ROW[i]);
    }

    static long separate(long s) {
        for (int i = 0; i < ROW.length; i++) ROW[i] = OFFSET.applyAsInt(ROW[i]);
        for (int i = 0; i < ROW.length; i++) ROW[i] = SCALE.applyAsInt(ROW[i]);
        for (int i = 0; i < ROW.length; i++) ROW[i] = FOLD.applyAsInt(ROW[i]);
        for (int i = 0; i < ROW.length; i++) ROW[i] = CLEAR.applyAsInt(ROW[i]);
        for (int i = 0; i < ROW.length; i++) ROW[i] = NEGATE.applyAsInt(ROW[i]);
        return s + ROW[0];
    }
}
