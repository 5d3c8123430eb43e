/** Run with -XX:+UseG1GC -Xmx128m. slow: a new array of 2 MB for each frame. fixed: one array. */
public class Frames {
    static byte[] frame = new byte[2 << 20];

    public static void main(String[] args) {
        Object[] scene = new Object[300_000];
        for (int i = 0; i < scene.length; i++) scene[i] = new int[4];
        for (int i = 0; i < 2500; i++) draw(args[0].equals("slow"), i);
        Bench.sink = scene.length;
    }

    static void draw(boolean anew, int number) {
        if (anew) frame = new byte[2 << 20];
        for (int at = 0; at < frame.length; at += 256) frame[at] = (byte) number;
    }
}
