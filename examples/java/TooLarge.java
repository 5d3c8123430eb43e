/** Asks for an array of 2 GB, which a small heap cannot hold. */
public class TooLarge {
    public static void main(String[] args) {
        System.out.println(new long[1 << 28].length);
    }
}
