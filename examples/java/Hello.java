/** Prints one line, at once or after the given number of milliseconds. */
public class Hello {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) Thread.sleep(Long.parseLong(args[0]));
        System.out.println("Hello");
    }
}
