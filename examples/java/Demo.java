/** Three planted problems in one loop: the program behind `hotseam demo`. */
public class Demo {
    public static void main(String[] args) {
        Megamorphic.fillShapes();
        Bench.run(args, Demo::batch);
    }

    static long batch(long s) {
        for (int i = 0; i < 20; i++) s = HugeMethod.batchPlanted(s);
        for (int i = 0; i < 150; i++) s = TooBigToInline.batchPlanted(s);
        for (int i = 0; i < 500; i++) s = Megamorphic.sumPlanted(s);
        return s;
    }
}
