/** Copies stdin to stdout, prints each system property that an argument names, and exits with status 7. */
public class Echo {
    public static void main(String[] args) throws Exception {
        for (int b; (b = System.in.read()) >= 0; ) System.out.write(b);
        for (String name : args) System.out.println(System.getProperty(name));
        System.out.flush();
        System.exit(7);
    }
}
