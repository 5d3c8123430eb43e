// A Netty server hands out door codes to 16 parcel locker terminals. The fault: the handler calls the carrier on the
// event loop, so every terminal waits for the calls of all the others.
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.*;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class ParcelLockers {
    static final int TERMINALS = 16, PARCELS = 48;

    static int consignmentOf(String barcode) throws InterruptedException {
        Thread.sleep(12); // Stands in for the carrier's tracking service.
        return Math.floorMod(barcode.hashCode() * 7_919, 1_000_000);
    }

    static class Counter extends SimpleChannelInboundHandler<String> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, String barcode) throws Exception {
            int consignment = consignmentOf(barcode);
            context.writeAndFlush("door " + consignment % 40 + " code " + consignment + "\n");
        }
    }

    static Channel open(EventLoopGroup loops, EventExecutorGroup staff) throws InterruptedException {
        return new ServerBootstrap().group(loops).channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new LineBasedFrameDecoder(200), new StringDecoder(), new StringEncoder())
                                .addLast(staff, new Counter());
                    }
                }).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
    }

    static long scanParcels(int terminal, int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            long seen = 0;
            for (int parcel = 0; parcel < PARCELS; parcel++) {
                socket.getOutputStream().write(("JD" + terminal + "-" + parcel * 131 + "\n").getBytes());
                seen = seen * 31 + replies.readLine().hashCode();
            }
            return seen;
        }
    }

    public static void main(String[] args) throws Exception {
        EventLoopGroup loops = new NioEventLoopGroup(2);
        EventExecutorGroup staff = args[0].equals("slow") ? null : new DefaultEventExecutorGroup(TERMINALS);
        ExecutorService terminals = Executors.newFixedThreadPool(TERMINALS);
        try {
            int port = ((InetSocketAddress) open(loops, staff).localAddress()).getPort();
            List<Future<Long>> days = new ArrayList<>();
            for (int n = 0; n < TERMINALS; n++) {
                int terminal = n;
                days.add(terminals.submit(() -> scanParcels(terminal, port)));
            }
            long checksum = 0;
            for (Future<Long> day : days) checksum = checksum * 31 + day.get();
            System.out.println("checksum " + checksum);
        } finally {
            terminals.shutdown();
            loops.shutdownGracefully(100, 1_000, TimeUnit.MILLISECONDS).sync();
            if (staff != null) staff.shutdownGracefully(0, 1_000, TimeUnit.MILLISECONDS).sync();
        }
        System.exit(0); // Netty's global executor would linger for another second.
    }
}
