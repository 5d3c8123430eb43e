// Computes payslips and sends an audit record for each to a collector. The appender waits for a
// receipt after every record, so the asynchronous logger's queue fills and stalls the payroll.
import ch.qos.logback.classic.*;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class PayrollRun {
  static boolean slow;

  public static void main(String[] args) throws Exception {
    slow = args[0].equals("slow");
    try (ServerSocket collector = startCollector();
        Socket socket = new Socket(collector.getInetAddress(), collector.getLocalPort())) {
      LoggerContext context = new LoggerContext();
      AuditAppender audit = new AuditAppender(socket);
      audit.setContext(context);
      audit.start();
      AsyncAppender async = new AsyncAppender();
      async.setContext(context);
      async.setDiscardingThreshold(0);
      async.setMaxFlushTime(0);
      async.addAppender(audit);
      async.start();
      Logger log = context.getLogger("payroll");
      log.addAppender(async);
      long total = 0;
      for (int employee = 0; employee < 2700; employee++) total += payslip(log, employee);
      context.stop();
      System.out.println("checksum " + total + " " + audit.delivered);
    }
  }

  static long payslip(Logger log, int employee) {
    long pay = 0;
    SplittableRandom timesheet = new SplittableRandom(employee);
    for (int minute = 0; minute < 44_640; minute++) pay += timesheet.nextInt(40);
    log.info("Employee {} is paid {}", employee, pay);
    return pay;
  }

  static class AuditAppender extends AppenderBase<ILoggingEvent> {
    final List<String> records = new ArrayList<>();
    final OutputStream out;
    final BufferedReader in;
    int delivered;

    AuditAppender(Socket socket) throws IOException {
      out = socket.getOutputStream();
      in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
    }

    @Override
    protected void append(ILoggingEvent event) {
      records.add(event.getFormattedMessage());
      if (slow || records.size() == 100) deliver();
    }

    @Override
    public void stop() {
      if (!records.isEmpty()) deliver();
      super.stop();
    }

    void deliver() {
      try {
        out.write((String.join(";", records) + "\n").getBytes());
        if (in.readLine() != null) delivered += records.size();
        records.clear();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Stands in for the remote audit collector, which answers each line after 1 ms. */
  static ServerSocket startCollector() throws IOException {
    ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    ExecutorService sessions = Executors.newCachedThreadPool();
    sessions.submit(() -> {
      try {
        while (true) {
          Socket socket = server.accept();
          sessions.submit(() -> answer(socket));
        }
      } finally {
        sessions.shutdown();
      }
    });
    return server;
  }

  static Void answer(Socket socket) throws Exception {
    try (socket) {
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      for (String line; (line = in.readLine()) != null; ) {
        Thread.sleep(1);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
