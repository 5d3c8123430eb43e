// Answers depot scanners over a Netty line protocol, asking the carrier about some parcels. The fault: the
// blocking carrier call runs on the event loop, so every connection waits for it.
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class ParcelTracking {
    static final int SCANNERS = 8, SCANS = 70;

    static String carrierStatus(String parcel) throws InterruptedException {
        Thread.sleep(9); // Stands for the carrier's reply time.
        return parcel + " depot " + Math.floorMod(parcel.hashCode(), 40) + "\n";
    }

    static class Desk extends SimpleChannelInboundHandler<String> {
        final ExecutorService workers;
        Desk(ExecutorService workers) { this.workers = workers; }

        @Override protected void channelRead0(ChannelHandlerContext context, String parcel) throws Exception {
            if (workers == null) context.writeAndFlush(carrierStatus(parcel));
            else workers.submit(() -> context.writeAndFlush(carrierStatus(parcel)));
        }
    }

    static long scan(int port, int scanner) throws Exception {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            long sum = 0;
            for (int n = 0; n < SCANS; n++) {
                socket.getOutputStream().write(("P" + scanner + "-" + n + "\n").getBytes());
                sum = sum * 31 + in.readLine().hashCode();
                Thread.sleep(10); // The next parcel comes down the belt.
            }
            return sum;
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService workers = args[0].equals("slow") ? null : Executors.newFixedThreadPool(SCANNERS);
        EventLoopGroup loop = new NioEventLoopGroup(1);
        Channel server = new ServerBootstrap().group(loop).channel(NioServerSocketChannel.class)
            .childHandler(new ChannelInitializer<Channel>() {
                @Override protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(new LineBasedFrameDecoder(200), new StringDecoder(),
                        new StringEncoder(), new Desk(workers));
                }
            }).bind("127.0.0.1", 0).sync().channel();
        int port = ((InetSocketAddress) server.localAddress()).getPort();
        ExecutorService scanners = Executors.newFixedThreadPool(SCANNERS);
        List<Future<Long>> sums = new ArrayList<>();
        for (int n = 0; n < SCANNERS; n++) {
            int scanner = n;
            sums.add(scanners.submit(() -> scan(port, scanner)));
        }
        long checksum = 0;
        for (Future<Long> sum : sums) checksum += sum.get();
        scanners.shutdown();
        if (workers != null) workers.shutdown();
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
        System.out.println("checksum " + checksum);
    }
}
