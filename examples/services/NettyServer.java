import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.*;
import java.net.InetSocketAddress;

/** Netty's HTTP codec, with the routes of `Service.answer`. */
public class NettyServer extends SimpleChannelInboundHandler<HttpRequest> {
    public static void main(String[] args) throws Exception {
        ChannelHandler pipeline = new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new HttpServerCodec(), new NettyServer());
            }
        };
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(2)).channel(NioServerSocketChannel.class);
        Channel listening = server.childHandler(pipeline).bind("127.0.0.1", 0).sync().channel();
        Service.serveUntilInputEnds(((InetSocketAddress) listening.localAddress()).getPort());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
        FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        HttpUtil.setContentLength(response, 0);
        Service.answer(request.uri(), () -> context.writeAndFlush(response));
    }
}
