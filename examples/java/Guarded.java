import java.security.Permission;

/** Installs a SecurityManager that prints each question which another thread asks it, and computes for the given seconds. Up to JDK 17. */
public class Guarded {
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {
                if (Thread.currentThread() != main) System.out.println(permission);
            }
        });
        Ending.spin(Double.parseDouble(args[0]));
        System.out.println("done");
        // Making the thread that ends the JVM would be a question too.
        System.exit(0);
    }
}
