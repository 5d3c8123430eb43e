import jakarta.servlet.http.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Tomcat with two threads. Each route is quick, but for one request in a hundred, which meets the cause in its name. */
public class Tails extends HttpServlet {
    static final Object PRICES = new Object();
    static final AtomicInteger COUNT = new AtomicInteger();
    static final Object[] KEPT = new Object[3_000_000];

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < KEPT.length; i++) KEPT[i] = new int[1];
        System.gc();
        TomcatServer.serve(new Tails(), 2);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        String path = request.getRequestURI();
        boolean isUnlucky = COUNT.incrementAndGet() % 100 == 0;
        if (path.equals("/lock")) price(isUnlucky);
        if (path.equals("/collection") && isUnlucky) System.gc();
        if (path.equals("/export")) pause(300);
    }

    static void price(boolean reloads) {
        if (reloads) {
            Service.WORKERS.submit(Tails::reload);
            pause(5);
        }
        synchronized (PRICES) {
            COUNT.get();
        }
    }

    static void reload() {
        synchronized (PRICES) {
            pause(300);
        }
    }

    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
