#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using AOT;
using static Ramus.Interop.Native;

namespace Ramus.Interop
{
    /// <summary>
    /// A call in which the library calls back on the same thread. No exception leaves the callbacks: the first resumes
    /// when the call has ended.
    /// </summary>
    internal readonly unsafe struct Visit : IDisposable
    {
        public static readonly ramus_reader Reader = Read;
        public static readonly ramus_mail_visitor Mail = VisitMail;
        public static readonly ramus_node_visitor Node = VisitNode;
        public static readonly ramus_event_visitor Event = VisitEvent;
        public static readonly ramus_scheduler Scheduler = Schedule;

        [ThreadStatic] private static object? visitor;
        [ThreadStatic] private static Exception? thrown;

        private readonly object? outerVisitor;
        private readonly Exception? outerThrown;

        public Visit(object? with) => (outerVisitor, outerThrown, visitor, thrown) = (visitor, thrown, with, null);

        public void Dispose()
        {
            var exception = thrown;
            (visitor, thrown) = (outerVisitor, outerThrown);
            if (exception != null)
            {
                ExceptionDispatchInfo.Capture(exception).Throw();
            }
        }

        [MonoPInvokeCallback(typeof(ramus_reader))]
        private static byte Read(void* user, byte* path, byte** bytes, nuint* length)
        {
            try
            {
                if (((Func<string, string?>)visitor!)(Text.Copy(path)) is string text)
                {
                    *bytes = Scratch.Begin().Text(text, out var count);
                    *length = (nuint)count;
                    return 1;
                }
            }
            catch (Exception exception)
            {
                thrown ??= exception;
            }
            return 0;
        }

        [MonoPInvokeCallback(typeof(ramus_mail_visitor))]
        private static void VisitMail(void* user, ramus_mail* mail)
        {
            try
            {
                ((MailReader)visitor!)(new Entity(mail->from), new Entity(mail->to), new Message(mail->message, mail->args, mail->arg_count));
            }
            catch (Exception exception)
            {
                thrown ??= exception;
            }
        }

        [MonoPInvokeCallback(typeof(ramus_node_visitor))]
        private static void VisitNode(void* user, ramus_node* node)
        {
            try
            {
                ((List<NodeInfo>)visitor!).Add(new NodeInfo(node));
            }
            catch (Exception exception)
            {
                thrown ??= exception;
            }
        }

        [MonoPInvokeCallback(typeof(ramus_event_visitor))]
        private static void VisitEvent(void* user, ramus_event* raw)
        {
            try
            {
                ((List<TraceEvent>)visitor!).Add(new TraceEvent(raw));
            }
            catch (Exception exception)
            {
                thrown ??= exception;
            }
        }

        [MonoPInvokeCallback(typeof(ramus_scheduler))]
        private static void Schedule(void* user, void* batches, nuint count)
        {
            try
            {
                ((Batches)visitor!).Schedule(batches, (int)count);
            }
            catch (Exception exception)
            {
                thrown ??= exception;
            }
        }
    }
}
