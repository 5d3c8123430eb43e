import java.nio.ByteBuffer;
import java.util.*;

/** slow: each message's direct buffer stays in a list. fixed: the list keeps the last twenty. */
public class Attachments {
    static final Deque<ByteBuffer> RECEIVED = new ArrayDeque<>();

    public static void main(String[] args) throws InterruptedException {
        for (int message = 0; message < 400; message++) {
            receive();
            if (args[0].equals("fixed") && RECEIVED.size() > 20) RECEIVED.remove();
            if (message % 50 == 0) System.gc();
            Thread.sleep(10);
        }
    }

    static void receive() {
        RECEIVED.add(ByteBuffer.allocateDirect(1 << 19));
    }
}
