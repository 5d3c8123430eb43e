// Books tickets for twelve kiosks through a Netty gateway. The handler makes a blocking call to
// the seat inventory on the event loop, which holds up every other connection.
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.*;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class TicketGateway {
  static int inventoryPort;

  public static void main(String[] args) throws Exception {
    boolean slow = args[0].equals("slow");
    var network = new NioEventLoopGroup(2);
    var bookings = new DefaultEventExecutorGroup(12);
    ExecutorService kiosks = Executors.newFixedThreadPool(12);
    try (ServerSocket inventory = startInventory()) {
      inventoryPort = inventory.getLocalPort();
      Channel gateway = new ServerBootstrap().group(network).channel(NioServerSocketChannel.class)
          .childHandler(new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
              channel.pipeline()
                  .addLast(new LineBasedFrameDecoder(200), new StringDecoder(), new StringEncoder())
                  .addLast(slow ? null : bookings, new BookingHandler());
            }
          }).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
      int port = ((InetSocketAddress) gateway.localAddress()).getPort();
      List<Callable<Long>> sessions = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        int kiosk = i;
        sessions.add(() -> sellTickets(port, kiosk));
      }
      long total = 0;
      for (Future<Long> sales : kiosks.invokeAll(sessions)) total += sales.get();
      System.out.println("checksum " + total);
    } finally {
      kiosks.shutdown();
      network.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
      bookings.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
  }

  static long sellTickets(int port, int kiosk) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      long seats = 0;
      for (int ticket = 0; ticket < 26; ticket++) {
        socket.getOutputStream().write(("kiosk " + kiosk + " ticket " + ticket + "\n").getBytes());
        seats += Long.parseLong(in.readLine());
      }
      return seats;
    }
  }

  static class BookingHandler extends SimpleChannelInboundHandler<String> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, String booking) throws IOException {
      context.writeAndFlush(reserveSeat(booking) + "\n");
    }
  }

  static long reserveSeat(String request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), inventoryPort)) {
      socket.getOutputStream().write((request + "\n").getBytes());
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
      return Long.parseLong(in.readLine());
    }
  }

  /** Stands in for the remote seat inventory, which answers each line after 20 ms. */
  static ServerSocket startInventory() throws IOException {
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
        Thread.sleep(20);
        socket.getOutputStream().write(((line.hashCode() & 0xffff) + "\n").getBytes());
      }
    }
    return null;
  }
}
