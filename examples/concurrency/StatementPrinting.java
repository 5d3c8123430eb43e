// Renders bank statements and passes them through a small tray to a thread that compresses them.
// Taking a statement does not notify the renderer, which sleeps until its timed wait runs out.
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.*;

public class StatementPrinting {
  static final int ACCOUNTS = 400;
  static boolean slow;

  static class Tray {
    final Deque<byte[]> statements = new ArrayDeque<>();

    synchronized void add(byte[] statement) throws InterruptedException {
      while (statements.size() == 8) wait(100);
      statements.add(statement);
      notifyAll();
    }

    synchronized byte[] next() throws InterruptedException {
      while (statements.isEmpty()) wait(100);
      byte[] statement = statements.remove();
      if (!slow) notifyAll();
      return statement;
    }
  }

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    Tray tray = new Tray();
    FutureTask<Long> archive = new FutureTask<>(() -> archive(tray));
    new Thread(archive, "archive").start();
    for (int account = 0; account < ACCOUNTS; account++) tray.add(render(account));
    System.out.println("checksum " + archive.get());
  }

  static byte[] render(int account) {
    SplittableRandom random = new SplittableRandom(account);
    StringBuilder text = new StringBuilder("Statement for account " + account + "\n");
    long balance = 0;
    for (int entry = 0; entry < 500; entry++) {
      int amount = random.nextInt(-5000, 6000);
      balance += amount;
      text.append("Payment ").append(amount).append(" balance ").append(balance).append('\n');
    }
    return text.toString().getBytes();
  }

  static long archive(Tray tray) throws IOException, InterruptedException {
    CRC32 checksum = new CRC32();
    var sink = new CheckedOutputStream(OutputStream.nullOutputStream(), checksum);
    try (OutputStream out = new GZIPOutputStream(sink)) {
      for (int i = 0; i < ACCOUNTS; i++) out.write(tray.next());
    }
    return checksum.getValue();
  }
}
